#pragma once

#include <vector>

#include "coordinate/background.hpp"

namespace planted {

struct TestedSet {
  std::vector<Node> nodes;  ///< Ascending.
  Significance significance;
};

/// The sets that the settings ask for, the most significant first. If `tied`, each has the same
/// indices in every mode. Sets the result's ending and `next`.
std::vector<TestedSet> find_sets(const EdgeSet& edges, const SetRule& rule, bool tied,
                                 Monitor& monitor, RecoverResult& result);

/// A copy with the same degrees and no repeated edge, in which the edges have exchanged nodes at
/// random, and the values have been shuffled within each layer.
EdgeSet shuffle_edges(EdgeSet edges, std::uint64_t seed, std::uint32_t copy, Monitor& monitor);

}  // namespace planted
