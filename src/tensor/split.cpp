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

double Split::at(Cell cell) const {
  const Fibre fibre = locate(cell);
  float draw = 0;
  fill_normal(key_, fibre.first_draw + cell[along_], {&draw, 1});
  return sigma_ * draw / std::sqrt(fibre.copies);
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
  parallel_ranges(std::ssize(indices), 32, [&](Index begin, Index end) {
    for_each_cell(factors, order, free_mode, [&](Cell cell, double weight) {
      for (Index place = begin; place < end; ++place) {
        cell[free_mode] = indices[place];
        result[place] += weight * at(cell);
      }
    });
  });
  return result;
}

}  // namespace planted
