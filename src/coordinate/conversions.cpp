#include "coordinate/conversions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinate/edges.hpp"
#include "core/buffer.hpp"
#include "core/require.hpp"
#include "tensor/geometry.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

using Coordinates = std::span<const std::uint32_t>;

template <class Test>
bool every_entry(const CoordinateTensor& tensor, const Test& test) {
  const std::size_t order = tensor.shape.size();
  for (std::size_t at = 0; at + order <= tensor.indices.size(); at += order) {
    if (!test(Coordinates(tensor.indices).subspan(at, order))) return false;
  }
  return true;
}

bool repeats_an_index(Coordinates indices) {
  return std::ranges::any_of(indices,
                             [&](auto index) { return std::ranges::count(indices, index) > 1; });
}

/// Moves ascending distinct indices below `size` to the next such. False after the last.
bool next_subset(std::span<Index> indices, Index size) {
  const Index count = std::ssize(indices);
  Index place = count - 1;
  while (place >= 0 && indices[place] == size - count + place) --place;
  if (place < 0) return false;
  std::iota(indices.begin() + place, indices.end(), indices[place] + 1);
  return true;
}

template <class Entry>
Hypergraph edges_of_array(const Entry* entries, const Geometry& geometry) {
  const int order = geometry.order();
  Hypergraph hypergraph{.nodes = geometry.shape()[0]};
  Cell cell{};
  const auto indices = std::span(cell).first(order);
  std::iota(indices.begin(), indices.end(), 0);
  for (bool more = hypergraph.nodes >= order; more; more = next_subset(indices, hypergraph.nodes)) {
    double sum = 0;
    double given = 0;
    bool known = false;
    for_each_order(indices, [&] {
      const double entry = entries[geometry.offset(cell)];
      known |= !std::isnan(entry);
      if (std::isnan(entry) || entry == 0) return;
      sum += entry;
      ++given;
    });
    if (sum == 0 && known) continue;
    hypergraph.members.insert(hypergraph.members.end(), indices.begin(), indices.end());
    hypergraph.ends.push_back(std::ssize(hypergraph.members));
    hypergraph.weights.push_back(known ? sum / given : std::nan(""));
  }
  return hypergraph;
}

}  // namespace

Shape Hypergraph::shape() const {
  const Index size = ends.empty() ? 0 : ends[0];
  bool uniform = size >= min_order && size <= max_order;
  for (Index edge = 0; uniform && edge < std::ssize(ends); ++edge) {
    uniform = ends[edge] == (edge + 1) * size;
  }
  return Shape(uniform ? size : 1, nodes);  // NOLINT(modernize-return-braced-init-list)
}

Hypergraph to_hypergraph(const TensorView& tensor) {
  const Geometry geometry(tensor.shape, tensor.layout);
  require(std::ranges::count(tensor.shape, tensor.shape[0]) == geometry.order(),
          "the hypergraph model needs modes of one size, but the shape is {}",
          describe(tensor.shape));
  return std::visit(
      [&](const auto* entries) {
        require(entries != nullptr, "the array has no data");
        return edges_of_array(entries, geometry);
      },
      tensor.data);
}

bool lists_subsets(const CoordinateTensor& tensor) {
  return !tensor.values.empty() && !tensor.shape.empty() &&
         every_entry(tensor, [](Coordinates indices) {
           return std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end();
         });
}

Tensor expand(const CoordinateTensor& tensor) {
  const Geometry geometry(tensor.shape, Layout::c);
  const auto entries = allocate_buffer<double>(geometry.cells());
  const double* value = tensor.values.data();
  every_entry(tensor, [&](Coordinates indices) {
    Cell cell{};
    std::ranges::copy(indices, cell.begin());
    entries.get()[geometry.offset(cell)] += *value++;
    return true;
  });
  return {{static_cast<const double*>(entries.get()), tensor.shape}, entries};
}

bool is_triangular(const CoordinateTensor& tensor) {
  const auto sorted_by = [&](auto order) {
    return every_entry(tensor,
                       [&](Coordinates cell) { return std::ranges::is_sorted(cell, order); });
  };
  return (sorted_by(std::less()) || sorted_by(std::greater())) &&
         !every_entry(tensor, repeats_an_index);
}

bool lists_every_order(const CoordinateTensor& tensor) {
  if (std::ranges::count(tensor.shape, tensor.shape[0]) != std::ssize(tensor.shape)) return false;
  // An exchange and a rotation give every order. The sum of the hashes shows if they move the set.
  std::array<std::uint64_t, 3> sums{};
  every_entry(tensor, [&](Coordinates indices) {
    std::array<std::uint64_t, 3> hashes{};
    for (std::size_t mode = 0; mode < indices.size(); ++mode) {
      const std::array places{mode, mode < 2 ? 1 - mode : mode,
                              mode + 1 < indices.size() ? mode + 1 : 0};
      for (int way = 0; way < 3; ++way)
        hashes[way] = scatter_bits(hashes[way] + indices[places[way]]);
    }
    for (int way = 0; way < 3; ++way) sums[way] += hashes[way];
    return true;
  });
  return sums[0] == sums[1] && sums[0] == sums[2] && !every_entry(tensor, repeats_an_index);
}

Hypergraph fold(const CoordinateTensor& tensor, double scale) {
  Hypergraph hypergraph{.nodes = std::ranges::max(tensor.shape)};
  hypergraph.members.reserve(tensor.indices.size());
  const double* value = tensor.values.data();
  every_entry(tensor, [&](Coordinates indices) {
    const double weight = scale * *value++;
    if (repeats_an_index(indices)) return true;
    hypergraph.members.insert(hypergraph.members.end(), indices.begin(), indices.end());
    hypergraph.ends.push_back(std::ssize(hypergraph.members));
    hypergraph.weights.push_back(weight);
    return true;
  });
  return hypergraph;
}

}  // namespace planted
