#include "tensor/geometry.hpp"

#include <algorithm>
#include <numeric>

#include "core/require.hpp"

namespace planted {

std::string describe(const Shape& shape) { return fmt::format("{}", fmt::join(shape, " x ")); }

void check_shape(const Shape& shape) {
  const auto order = std::ssize(shape);
  require(order >= min_order && order <= max_order,
          "the array has order {}; the order must be {} to {}", order, min_order, max_order);
  double cells = 1;
  for (const Index size : shape) {
    require(size >= 1, "the shape is {}; every mode needs at least one index", describe(shape));
    cells *= static_cast<double>(size);
  }
  require(cells <= 0x1p56, "the shape {} has {:.3g} entries, which no machine can hold",
          describe(shape), cells);
}

Geometry::Geometry(const Shape& shape, Layout layout) : shape_(shape), layout_(layout) {
  check_shape(shape);
  for (int place = order() - 1; place >= 0; --place) {
    strides_[stored_mode(place)] = cells_;
    cells_ *= shape[stored_mode(place)];
  }
}

Cell Geometry::cell(Index offset) const {
  Cell indices{};
  for (int place = order() - 1; place >= 0; --place) {
    const int mode = stored_mode(place);
    indices[mode] = offset % shape_[mode];
    offset /= shape_[mode];
  }
  return indices;
}

Geometry fibre_starts(Shape shape, int along) {
  shape[along] = 1;
  return {shape, Layout::c};
}

double weight_at(const Factor& factor, Index index) {
  // A dense factor needs no search.
  if (index < std::ssize(factor.support) && factor.support[index] == index)
    return factor.weights[index];
  const auto found = std::ranges::lower_bound(factor.support, index);
  if (found == factor.support.end() || *found != index) return 0;
  return factor.weights[found - factor.support.begin()];
}

std::vector<double> weights_on(const Factor& factor, std::span<const Index> indices) {
  std::vector<double> weights(indices.size());
  std::ranges::transform(indices, weights.begin(),
                         [&](Index index) { return weight_at(factor, index); });
  return weights;
}

double weight_at(std::span<const Factor> factors, const Cell& cell, int order, int skipped_mode) {
  double weight = 1;
  for (int mode = 0; mode < order && weight != 0; ++mode) {
    if (mode != skipped_mode) weight *= weight_at(factor_of(factors, mode), cell[mode]);
  }
  return weight;
}

double alignment(std::span<const Factor> first, std::span<const Factor> second, int order,
                 int skipped_mode) {
  double product = 1;
  for (int mode = 0; mode < order && product != 0; ++mode) {
    if (mode != skipped_mode) product *= dot(factor_of(first, mode), factor_of(second, mode));
  }
  return product;
}

double dot(const Factor& first, const Factor& second) {
  if (first.support == second.support) {
    return std::transform_reduce(first.weights.begin(), first.weights.end(), second.weights.begin(),
                                 0.0);
  }
  double sum = 0;
  std::size_t other = 0;
  for (std::size_t place = 0; place < first.support.size(); ++place) {
    const Index index = first.support[place];
    while (other < second.support.size() && second.support[other] < index) ++other;
    if (other < second.support.size() && second.support[other] == index) {
      sum += first.weights[place] * second.weights[other];
    }
  }
  return sum;
}

std::vector<Index> every_index(Index size) {
  std::vector<Index> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace planted
