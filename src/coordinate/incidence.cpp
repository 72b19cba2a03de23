#include "coordinate/incidence.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/buffer.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

/// Finds the faces of larger edges among the edges of one layer.
class FaceFinder {
 public:
  FaceFinder(const EdgeSet& edges, int layer) : edges_(&edges), layer_(layer) {}

  void mark(Edge larger, std::vector<Edge>& faces) const {
    const EdgeLayer& layer = edges_->layers[layer_];
    const auto nodes = edges_->nodes_of(larger);
    const double needed = subset_count(std::ssize(nodes), layer.size) / 2;
    if (layer.end - layer.first <= needed) return;
    const std::size_t before = faces.size();
    descend(nodes, 0, layer.first, layer.end, faces);
    if (static_cast<double>(faces.size() - before) <= needed) faces.resize(before);
  }

 private:
  /// The edges from `first` to `end` agree on `depth` nodes, so they ascend in the next.
  void descend(std::span<const Node> nodes, int depth, Edge first, Edge end,
               std::vector<Edge>& faces) const {
    const int left = edges_->layers[layer_].size - depth;
    if (left == 0) return faces.push_back(first);
    const auto node_at = [&](Edge edge) { return edges_->nodes_of(edge, layer_)[depth]; };
    for (Index place = 0; place + left <= std::ssize(nodes); ++place) {
      const auto range = std::views::iota(first, end);
      const auto found = std::ranges::equal_range(range, nodes[place], {}, node_at);
      if (found.empty()) continue;
      descend(nodes.subspan(place + 1), depth + 1, found.front(), found.back() + 1, faces);
    }
  }

  const EdgeSet* edges_;
  int layer_;
};

}  // namespace

Incidence::Incidence(const EdgeSet& edges)
    : starts_(edges.node_count() + 1),
      links_(allocate_buffer<EdgeLink>(std::ssize(edges.members) + 1)) {
  for (const Node node : edges.members) ++starts_[node + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<Index> next = starts_;
  // The modes of a tensor share no node, so each can be filled by itself.
  parallel_for(edges.modes(), [&](Index mode) {
    for (int layer = 0; layer < edges.layer_count(); ++layer) {
      const int size = edges.layers[layer].size;
      for (Edge edge = edges.layers[layer].first; edge < edges.layers[layer].end; ++edge) {
        const auto nodes = edges.nodes_of(edge, layer);
        const auto cyclic = [&](Index slot) { return nodes[slot < size ? slot : slot - size]; };
        for (Index slot = mode; slot < mode + edges.arity(layer); ++slot) {
          links_.get()[next[nodes[slot]]++] = {cyclic(slot + 1), cyclic(slot + 2), edge};
        }
      }
    }
  });
}

std::optional<EdgeSet> without_faces(const EdgeSet& edges, Monitor& monitor) {
  if (edges.layer_count() == 1) return {};
  std::vector<std::vector<Edge>> faces(thread_count());
  for (int layer = 0; layer + 1 < edges.layer_count(); ++layer) {
    const FaceFinder finder(edges, layer);
    const Edge first = edges.layers[layer].end;
    parallel_ranges(edges.edge_count() - first, 1024, [&](Index begin, Index end) {
      monitor.throw_if_cancelled();
      for (Index at = begin; at < end; ++at) finder.mark(first + at, faces[thread_slot()]);
    });
  }
  std::vector<std::uint8_t> marks(edges.edge_count());
  for (const Edge face : faces | std::views::join) marks[face] = 1;
  return select_edges(edges, marks, 0);
}

}  // namespace planted
