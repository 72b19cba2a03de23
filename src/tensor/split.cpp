#include "tensor/split.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.hpp"
#include "tensor/entry_kernels.hpp"

namespace planted {

Split::Split(const Shape& shape, bool symmetric, int along, double sigma, std::uint64_t seed)
    : shape_(shape),
      symmetric_(symmetric),
      along_(along),
      sigma_(sigma),
      key_{.seed = seed, .purpose = Purpose::split},
      multisets_(shape[0], symmetric ? static_cast<int>(shape.size()) - 1 : 0) {}

Split::Fibre Split::locate(Cell cell) const {
  const int order = static_cast<int>(shape_.size());
  if (symmetric_) {
    const auto prefix = std::span(cell).first(order - 1);
    std::ranges::partial_sort(prefix, prefix.end());  // GCC misjudges the bounds in a plain sort.
    return {multisets_.number(prefix) * shape_[along_], static_cast<double>(orderings(prefix))};
  }
  Index number = 0;
  for (int mode = 0; mode < order; ++mode) {
    if (mode != along_) number = (number * shape_[mode]) + cell[mode];
  }
  return {number * shape_[along_], 1};
}

double Split::dot_fibre(const Cell& cell, const Factor& factor) const {
  const Fibre fibre = locate(cell);
  double sum = 0;
  for (std::size_t at = 0; at < factor.support.size(); ++at) {
    sum += factor.weights[at] * draw(fibre.first_draw + factor.support[at]);
  }
  return sum * sigma_ / std::sqrt(fibre.copies);
}

float Split::draw(Index position) const {
  float value = 0;
  fill_normal(key_, position, {&value, 1});
  return value;
}

void Split::add_fibre(Cell cell, double scale, float* out) const {
  const Fibre fibre = locate(cell);
  std::array<float, 1024> buffer;
  for (Index done = 0; done < shape_[along_]; done += std::ssize(buffer)) {
    const auto draws = std::span(buffer).first(std::min(std::ssize(buffer), shape_[along_] - done));
    fill_normal(key_, fibre.first_draw + done, draws);
    encode(std::span<const float>(draws), scale * sigma_ * std::sqrt(fibre.copies), Write::add,
           out + done);
  }
}

std::vector<double> Split::contract(std::span<const Factor> factors, int free_mode,
                                    std::span<const Index> indices) const {
  const int order = static_cast<int>(shape_.size());
  std::vector<double> result(indices.size());
  // Draws come in batches along a fibre, so that mode is always innermost.
  parallel_ranges(std::ssize(indices), free_mode == along_ ? 64 : 4, [&](Index begin, Index end) {
    if (free_mode == along_) {
      for_each_cell(factors, order, along_, [&](const Cell& cell, double weight) {
        const Fibre fibre = locate(cell);
        weight *= sigma_ / std::sqrt(fibre.copies);
        for (Index place = begin; place < end; ++place)
          result[place] += weight * draw(fibre.first_draw + indices[place]);
      });
      return;
    }
    std::vector<Factor> slice(order);
    for (int mode = 0; mode < order; ++mode) slice[mode] = factor_of(factors, mode);
    for (Index place = begin; place < end; ++place) {
      slice[free_mode] = {{indices[place]}, {1}};
      for_each_cell(slice, order, along_, [&](const Cell& cell, double weight) {
        result[place] += weight * dot_fibre(cell, slice[along_]);
      });
    }
  });
  return result;
}

}  // namespace planted
