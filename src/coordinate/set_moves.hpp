#pragma once

#include <limits>
#include <span>
#include <vector>

#include "coordinate/node_set.hpp"

// Local search among sets of nodes. Each function starts from the set as it stands.
namespace planted {

struct FoundSet {
  std::vector<Node> nodes = {};  ///< Ascending.
  double evidence = -std::numeric_limits<double>::infinity();
};

FoundSet as_found(NodeSet& set);

/// Grows a seed to `reach` nodes per mode, gain or loss, since a block shows only once enough of it
/// is in. Returns the best set on the way if there is evidence for it, and otherwise the last.
FoundSet grow_seed(NodeSet& set, Index reach);

/// Moves to a local maximum of the evidence that has the wanted sizes.
FoundSet polish_set(NodeSet& set, Monitor& monitor);

/// Removes the weakest members in turn, and returns the part that most exceeds its share of the
/// evidence. In a union of two blocks, that is one of them.
std::vector<Node> densest_part(NodeSet& set);

}  // namespace planted
