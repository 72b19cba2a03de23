#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "coordinate/edges.hpp"

namespace planted {

/// An edge as one of its nodes sees it. With two of the other nodes at hand, a scan seldom has to
/// visit the edge itself. In an edge of two nodes, `second` is the node that sees it.
struct EdgeLink {
  Node first;
  Node second;
  Edge edge;
};

/// Each node's edges, in ascending order.
class Incidence {
 public:
  explicit Incidence(const EdgeSet& edges);

  [[nodiscard]] Index degree(Node node) const { return starts_[node + 1] - starts_[node]; }
  [[nodiscard]] std::span<const EdgeLink> links(Node node) const {
    return {links_.get() + starts_[node], links_.get() + starts_[node + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::shared_ptr<EdgeLink> links_;
};

/// Calls visit(other) for every node of the link's edge but the one that sees it.
template <class Visit>
void for_each_other(const EdgeSet& edges, Node node, const EdgeLink& link, int layer, Visit visit) {
  const int size = edges.layers[layer].size;
  if (size <= 3) {
    visit(link.first);
    if (size == 3) visit(link.second);
    return;
  }
  for (const Node other : edges.nodes_of(link.edge, layer)) {
    if (other != node) visit(other);
  }
}

/// The edges less the faces of larger ones, which only repeat those; nothing if all have one size.
/// An edge is a face of a larger one that holds it, if most subsets of its size within that one are
/// edges too.
std::optional<EdgeSet> without_faces(const EdgeSet& edges, Monitor& monitor);

}  // namespace planted
