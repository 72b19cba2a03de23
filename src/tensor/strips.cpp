#include "tensor/strips.hpp"

#include <algorithm>

#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr Index least_cells_per_task = 16384;

}  // namespace

Tiling::Tiling(const Geometry& geometry, int inner)
    : inner_modes(inner),
      length(geometry.stride(geometry.stored_mode(geometry.order() - 1 - inner))),
      rows(geometry.cells() / length),
      tiles(divide_up(length, width)),
      band_rows(std::max(divide_up(rows, divide_up(32, tiles)),
                         divide_up(least_cells_per_task, std::min(length, width)))),
      bands(divide_up(rows, band_rows)) {}

void for_each_strip(const Residual& residual, Monitor& monitor,
                    const std::function<void(const Strip&)>& visit) {
  for_each_strip(residual, Tiling(residual.geometry()), monitor, visit);
}

void for_each_strip(const Residual& residual, const Tiling& tiling, Monitor& monitor,
                    const std::function<void(const Strip&)>& visit) {
  const Geometry& geometry = residual.geometry();
  parallel_for(tiling.tasks(), [&](Index task) {
    const Index top = task / tiling.tiles * tiling.band_rows;
    const Index left = task % tiling.tiles * Tiling::width;
    const Index count = std::min(Tiling::width, tiling.length - left);
    std::vector<double> scratch;
    Strip strip{.task = task, .offset = tiling.first_offset(task), .first = {}, .entries = {}};
    strip.first = geometry.cell(strip.offset);
    for (Index row = top; row < std::min(tiling.rows, top + tiling.band_rows); ++row) {
      if ((row - top) % 1024 == 0) monitor.throw_if_cancelled();
      strip.entries = tiling.inner_modes == 1
                          ? residual.read_in_row(strip.first, count, scratch)
                          : residual.read(strip.offset, strip.offset + count, scratch);
      visit(strip);
      strip.offset += tiling.length;
      geometry.next_row(strip.first, tiling.inner_modes);
    }
  });
}

void for_each_block_row(const Geometry& geometry, std::span<const Factor> factors,
                        const std::function<void(Index, const Cell&, double)>& visit) {
  const int along = geometry.contiguous_mode();
  Index rows = 1;
  for (int mode = 0; mode < geometry.order(); ++mode) {
    if (mode != along) rows *= std::ssize(factor_of(factors, mode).support);
  }
  const Index grain =
      std::max(divide_up(rows, most_block_tasks),
               divide_up(least_cells_per_task, std::ssize(factor_of(factors, along).support)));
  parallel_ranges(rows, grain, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      Cell cell{};
      double weight = 1;
      Index rest = row;
      for (int place = geometry.order() - 2; place >= 0; --place) {
        const int mode = geometry.stored_mode(place);
        const Factor& factor = factor_of(factors, mode);
        const Index at = rest % std::ssize(factor.support);
        rest /= std::ssize(factor.support);
        cell[mode] = factor.support[at];
        weight *= factor.weights[at];
      }
      visit(begin / grain, cell, weight);
    }
  });
}

}  // namespace planted
