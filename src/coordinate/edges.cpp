#include "coordinate/edges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

constexpr Index largest_side = Index{1} << 32U;
constexpr Index most_members = std::numeric_limits<std::int32_t>::max();

/// A row's first two indices, which settle most comparisons without a visit to the row.
struct RowKey {
  std::uint32_t first;
  std::uint32_t second;
  Edge row;

  [[nodiscard]] std::uint64_t both() const { return (std::uint64_t{first} << 32U) | second; }
};

/// In lexicographic order, and equal rows in the order given.
std::shared_ptr<RowKey> sort_rows(std::span<const std::uint32_t> rows, Index width,
                                  Monitor& monitor) {
  const Index count = std::ssize(rows) / width;
  std::uint32_t largest = 0;
  for (Index row = 0; row < count; ++row) largest = std::max(largest, rows[row * width]);
  const auto bits = [](std::uint64_t value) { return static_cast<int>(std::bit_width(value)); };
  const int shift = std::max(0, bits(largest) - std::min(bits(count), 16));
  std::vector<Index> ends((largest >> shift) + 2);
  for (Index row = 0; row < count; ++row) ++ends[(rows[row * width] >> shift) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  auto keys = allocate_buffer<RowKey>(count);
  for (Index row = 0; row < count; ++row) {
    const std::uint32_t* indices = &rows[row * width];
    keys.get()[ends[indices[0] >> shift]++] = {indices[0], indices[1], static_cast<Edge>(row)};
  }
  const auto precedes = [&](const RowKey& left, const RowKey& right) {
    if (left.both() != right.both()) return left.both() < right.both();
    const auto one = rows.subspan(left.row * width, width);
    const auto [here, there] = std::ranges::mismatch(one, rows.subspan(right.row * width, width));
    return here == one.end() ? left.row < right.row : *here < *there;
  };
  parallel_ranges(std::ssize(ends) - 1, 256, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    for (Index bucket = begin; bucket < end; ++bucket) {
      std::sort(keys.get() + (bucket == 0 ? 0 : ends[bucket - 1]), keys.get() + ends[bucket],
                precedes);
    }
  });
  return keys;
}

/// Sums the equal neighbours from the layer's first edge on, and drops zeros and missing values.
void merge_repeats(EdgeLayer& layer, EdgeSet& edges) {
  const auto row = [&](Index edge) {
    return edges.members.data() + layer.first_place + ((edge - layer.first) * layer.size);
  };
  const Index count = edges.edge_count();
  Index kept = layer.first;
  for (Index edge = layer.first, next = edge; edge < count; edge = next) {
    double sum = 0;
    for (; next < count && std::equal(row(edge), row(edge + 1), row(next), std::equal_to());
         ++next) {
      require(!(std::abs(edges.values[next]) > 1e280),
              "an entry is {}; none may be above 1e280 in magnitude", edges.values[next]);
      sum += edges.values[next];
    }
    edges.missing += std::isnan(sum) ? 1 : 0;
    if (sum == 0 || std::isnan(sum)) continue;
    if (kept < edge) std::copy_n(row(edge), layer.size, row(kept));
    edges.values[kept++] = sum;
  }
  layer.end = kept;
  edges.members.resize(row(kept) - edges.members.data());
  edges.values.resize(kept);
}

void append_layer(std::span<const std::uint32_t> rows, std::span<const double> values, int size,
                  EdgeSet& edges, Monitor& monitor) {
  if (values.empty()) return;
  EdgeLayer layer{.size = size,
                  .first = static_cast<Edge>(edges.edge_count()),
                  .first_place = std::ssize(edges.members)};
  const auto keys = sort_rows(rows, size, monitor);
  edges.members.resize(edges.members.size() + rows.size());
  edges.values.resize(edges.values.size() + values.size());
  parallel_ranges(std::ssize(values), 1U << 16U, [&](Index begin, Index end) {
    for (Index place = begin; place < end; ++place) {
      const Index row = keys.get()[place].row;
      Node* copy = &edges.members[layer.first_place + (place * size)];
      for (int slot = 0; slot < size; ++slot) copy[slot] = rows[(row * size) + slot];
      edges.values[layer.first + place] = values[row];
    }
  });
  merge_repeats(layer, edges);
  if (layer.end > layer.first) edges.layers.push_back(layer);
}

/// Replaces the indices at every `stride`-th place by the nodes of a further mode.
void number_mode(Index side, Index stride, EdgeSet& edges) {
  const auto for_each_index = [&, first = edges.modes()](const auto& visit) {
    for (Index at = first; at < std::ssize(edges.members); at += stride) visit(edges.members[at]);
  };
  std::vector<std::uint32_t>& labels = edges.labels;
  const Index first = std::ssize(labels);
  if (side <= 4 * std::ssize(edges.members)) {
    std::vector<Node> nodes(side);
    for_each_index([&](Node index) { nodes[index] = 1; });
    for (Index index = 0; index < side; ++index) {
      if (nodes[index] == 0) continue;
      nodes[index] = labels.size();
      labels.push_back(index);
    }
    for_each_index([&](Node& index) { index = nodes[index]; });
  } else {
    for_each_index([&](Node index) { labels.push_back(index); });
    std::sort(labels.begin() + first, labels.end());
    labels.erase(std::unique(labels.begin() + first, labels.end()), labels.end());
    for_each_index([&](Node& index) {
      index = std::lower_bound(labels.begin() + first, labels.end(), index) - labels.begin();
    });
  }
  edges.mode_starts.push_back(labels.size());
}

}  // namespace

void check_coordinates(const CoordinateTensor& tensor) {
  const Index order = std::ssize(tensor.shape);
  check_shape(Shape(order, 1));
  for (const Index side : tensor.shape) {
    require(side >= 1 && side <= largest_side, "the shape is {}; every side must be from 1 to 2^32",
            describe(tensor.shape));
  }
  require(tensor.indices.size() == tensor.values.size() * order,
          "there are {} indices for {} values; each value needs {}", tensor.indices.size(),
          tensor.values.size(), order);
  require(std::ssize(tensor.indices) <= most_members, "there are more than {} indices",
          most_members);
  for (Index entry = 0; entry < std::ssize(tensor.values); ++entry) {
    for (Index mode = 0; mode < order; ++mode) {
      const Index index = tensor.indices[(entry * order) + mode];
      require(index < tensor.shape[mode], "entry {} has index {} in mode {}, whose size is {}",
              entry, index, mode, tensor.shape[mode]);
    }
  }
}

void check_hypergraph(const Hypergraph& hypergraph) {
  const std::vector<Index>& ends = hypergraph.ends;
  require(hypergraph.nodes >= 1 && hypergraph.nodes <= largest_side,
          "the hypergraph has {} nodes; it must have from 1 to 2^32", hypergraph.nodes);
  require(!ends.empty(), "the hypergraph has no edges");
  require(
      ends[0] >= 0 && std::ranges::is_sorted(ends) && ends.back() == std::ssize(hypergraph.members),
      "the ends of the edges must ascend to the number of members, {}", hypergraph.members.size());
  require(ends.back() <= most_members, "the edges have more than {} members", most_members);
  require(hypergraph.weights.empty() || hypergraph.weights.size() == ends.size(),
          "there are {} weights for {} edges", hypergraph.weights.size(), ends.size());
  for (const Index node : hypergraph.members) {
    require(node < hypergraph.nodes, "an edge has node {}, but the nodes are 0 to {}", node,
            hypergraph.nodes - 1);
  }
}

EdgeSet collect_edges(const CoordinateTensor& tensor, Monitor& monitor) {
  const auto order = static_cast<int>(tensor.shape.size());
  EdgeSet edges;
  append_layer(tensor.indices, tensor.values, order, edges, monitor);
  require(edges.edge_count() > 0, "every entry of the array is zero or missing");
  for (const Index side : tensor.shape) number_mode(side, order, edges);
  return edges;
}

EdgeSet collect_edges(const Hypergraph& hypergraph, Monitor& monitor) {
  std::vector<CoordinateTensor> by_size(largest_edge + 1);
  std::vector<std::uint32_t> nodes;
  for (Index edge = 0; edge < std::ssize(hypergraph.ends); ++edge) {
    const auto members = hypergraph.members.begin();
    nodes.assign(members + (edge == 0 ? 0 : hypergraph.ends[edge - 1]),
                 members + hypergraph.ends[edge]);
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    if (nodes.size() < 2 || nodes.size() > largest_edge) continue;
    CoordinateTensor& rows = by_size[nodes.size()];
    rows.indices.insert(rows.indices.end(), nodes.begin(), nodes.end());
    rows.values.push_back(hypergraph.weights.empty() ? 1 : hypergraph.weights[edge]);
  }
  EdgeSet edges;
  for (int size = 2; size <= largest_edge; ++size) {
    append_layer(by_size[size].indices, by_size[size].values, size, edges, monitor);
  }
  require(edges.edge_count() > 0, "no edge has from 2 to {} nodes and a weight other than zero",
          largest_edge);
  number_mode(hypergraph.nodes, 1, edges);
  return edges;
}

EdgeSet select_edges(const EdgeSet& edges, std::span<const std::uint8_t> marks, int wanted) {
  EdgeSet kept{.mode_starts = edges.mode_starts, .labels = edges.labels, .missing = edges.missing};
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    const EdgeLayer& all = edges.layers[layer];
    kept.layers.push_back({.size = all.size,
                           .first = static_cast<Edge>(kept.edge_count()),
                           .first_place = std::ssize(kept.members)});
    for (Edge edge = all.first; edge < all.end; ++edge) {
      if (marks[edge] != wanted) continue;
      std::ranges::copy(edges.nodes_of(edge, layer), std::back_inserter(kept.members));
      kept.values.push_back(edges.values[edge]);
    }
    kept.layers.back().end = kept.edge_count();
  }
  return kept;
}

}  // namespace planted
