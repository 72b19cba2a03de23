#include "tensor/symmetry.hpp"

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

constexpr Index telling_sample = 512;

/// Cells whose entries differ from the usual one. The others agree with their mirror images in any
/// array that is mostly constant.
std::vector<Cell> telling_cells(const Residual& residual, Monitor& monitor, double& spread) {
  const Geometry& geometry = residual.geometry();
  std::vector<Cell> cells = sample_cells(geometry.shape(), telling_sample);
  const std::vector<double> entries = residual.at(cells);
  const double usual = median_of(entries);
  spread = median_distance(entries, usual);
  const auto telling = [&](double entry) { return !std::isnan(entry) && entry != usual; };
  std::erase_if(cells, [&](const Cell& cell) { return !telling(residual.original(cell)); });
  if (std::ssize(cells) >= telling_sample / 8) return cells;

  std::vector<std::vector<Cell>> found(Tiling(geometry).tasks());
  for_each_strip(residual, monitor, [&](const Strip& strip) {
    std::visit(
        [&](auto run) {
          Cell cell = strip.first;
          for (const double entry : run) {
            if (telling(entry) && std::ssize(found[strip.task]) < telling_sample) {
              found[strip.task].push_back(cell);
            }
            ++cell[geometry.contiguous_mode()];
          }
        },
        strip.entries);
  });
  for (const auto& part : found) cells.insert(cells.end(), part.begin(), part.end());
  return cells;
}

}  // namespace

Symmetry find_symmetry(const Residual& residual, Monitor& monitor) {
  const Shape& shape = residual.geometry().shape();
  std::vector<Cell> cells;
  double spread = 0;
  const auto exchangeable = [&](int first, int second) {
    if (shape[first] != shape[second] || shape[first] == 1) return false;
    if (cells.empty()) cells = telling_cells(residual, monitor, spread);
    bool compared = cells.empty();
    for (Cell cell : cells) {
      const double entry = residual.original(cell);
      std::swap(cell[first], cell[second]);
      const double gap = std::abs(entry - residual.original(cell));
      if (gap > (1e-4 * spread) + (5e-7 * std::abs(entry))) return false;
      compared |= !std::isnan(gap) && cell[first] != cell[second];
    }
    // A diagonal array is symmetric too, but one with a missing half holds each draw once.
    return compared || spread == 0;
  };
  Index copies = 1;
  for (int mode = 1; mode < residual.order(); ++mode) {
    Index partners = 0;
    for (int other = 0; other < mode; ++other) partners += exchangeable(other, mode) ? 1 : 0;
    copies *= partners + 1;
  }
  return {.full = copies == factorial(residual.order()), .copies = static_cast<double>(copies)};
}

}  // namespace planted
