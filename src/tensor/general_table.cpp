#include "tensor/general_table.hpp"

#include <algorithm>
#include <limits>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/entry_kernels.hpp"
#include "tensor/transpose.hpp"

namespace planted {
namespace {

constexpr Index task_size = Index{1} << 16U;

/// Fibres keep the memory order of the other modes.
std::array<Cell, max_order> row_strides_of(const Geometry& geometry) {
  std::array<Cell, max_order> strides{};
  for (int along = 0; along < geometry.order(); ++along) {
    Index rows = 1;
    for (int place = geometry.order() - 1; place >= 0; --place) {
      const int mode = geometry.stored_mode(place);
      if (mode == along) continue;
      strides[along][mode] = rows;
      rows *= geometry.shape()[mode];
    }
  }
  return strides;
}

template <class Entry>
Fibres encode_in_memory_order(const Residual& residual, Index length, double scale,
                              Monitor& monitor) {
  const Geometry& geometry = residual.geometry();
  Fibres fibres = Fibres::allocate<Entry>(geometry.cells() / length, length);
  parallel_ranges(geometry.cells(), task_size, [&](Index begin, Index end) {
    constexpr Index piece_size = 4096;
    monitor.throw_if_cancelled();
    std::vector<double> scratch;
    for (Index from = begin; from < end; from += piece_size) {
      encode(residual.read(from, std::min(end, from + piece_size), scratch), scale, Write::replace,
             fibres.row<Entry>(0) + from);
    }
  });
  return fibres;
}

/// Sees the array as a stack of matrices with `along` as their rows, and transposes each in tiles.
/// fetch(offset, rows, columns, stride, scratch) gives a tile of the array.
template <class Entry, class Fetch>
Fibres turn_fibres(const Geometry& geometry, int along, Monitor& monitor, Fetch fetch) {
  const Index length = geometry.shape()[along];
  const Index width = geometry.stride(along);
  const Index tile_rows = std::min<Index>(length, 256);
  const Index tile_columns = std::min<Index>(width, 256 / sizeof(Entry));
  const Index down = divide_up(length, tile_rows);
  const Index across = divide_up(width, tile_columns);
  const Index matrices = geometry.cells() / (length * width);

  Fibres fibres = Fibres::allocate<Entry>(geometry.cells() / length, length);
  const Index grain = divide_up(task_size, tile_rows * tile_columns);
  parallel_ranges(matrices * across * down, grain, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    std::vector<Entry> scratch;
    for (Index tile = begin; tile < end; ++tile) {
      const Index matrix = tile / (across * down);
      const Index left = tile / down % across * tile_columns;
      const Index top = tile % down * tile_rows;
      const Index rows = std::min(tile_rows, length - top);
      const Index columns = std::min(tile_columns, width - left);
      const Index offset = (((matrix * length) + top) * width) + left;
      transpose(fetch(offset, rows, columns, width, scratch), rows, columns,
                Patch<Entry>{fibres.row<Entry>((matrix * width) + left) + top, length});
    }
  });
  return fibres;
}

Fibres float_fibres(const Residual& residual, int along, double scale, Monitor& monitor) {
  if (residual.geometry().stride(along) == 1) {
    return encode_in_memory_order<float>(residual, residual.geometry().shape()[along], scale,
                                         monitor);
  }
  return turn_fibres<float>(
      residual.geometry(), along, monitor,
      [&](Index offset, Index rows, Index columns, Index stride, std::vector<float>& tile) {
        std::vector<double> scratch;
        tile.resize(rows * columns);
        for (Index row = 0; row < rows; ++row, offset += stride) {
          encode(residual.read(offset, offset + columns, scratch), scale, Write::replace,
                 &tile[row * columns]);
        }
        return Patch<const float>{tile.data(), columns};
      });
}

}  // namespace

Fibres float_rows(const Residual& residual, Index length, Monitor& monitor) {
  return encode_in_memory_order<float>(residual, length, scale_to(1, residual.largest()), monitor);
}

GeneralTable::GeneralTable(const Residual& residual, Monitor& monitor)
    : geometry_(residual.geometry()), row_strides_(row_strides_of(geometry_)) {
  const double scale = scale_to(std::numeric_limits<std::int8_t>::max(), residual.largest());
  const int contiguous = geometry_.contiguous_mode();
  const Fibres stored =
      encode_in_memory_order<std::int8_t>(residual, geometry_.shape()[contiguous], scale, monitor);
  const auto fetch = [&](Index offset, Index /*rows*/, Index /*columns*/, Index stride,
                         std::vector<std::int8_t>& /*scratch*/) {
    return Patch<const std::int8_t>{stored.row<std::int8_t>(0) + offset, stride};
  };
  std::vector<Fibres> fibres(geometry_.order(), stored);
  for (int mode = 0; mode < geometry_.order(); ++mode) {
    if (mode != contiguous)
      fibres[mode] = turn_fibres<std::int8_t>(geometry_, mode, monitor, fetch);
  }
  set_rows(std::move(fibres), scale);
}

GeneralTable::GeneralTable(const Residual& residual, int along, const Split* split,
                           Monitor& monitor)
    : geometry_(residual.geometry()), row_strides_(row_strides_of(geometry_)) {
  const double scale = scale_to(1, residual.largest() + largest_noise(split));
  std::vector<Fibres> fibres(geometry_.order());
  fibres[along] = float_fibres(residual, along, scale, monitor);
  if (split != nullptr) {
    const Geometry starts = fibre_starts(geometry_.shape(), along);
    const Index grain = divide_up(task_size, fibres[along].length());
    parallel_ranges(starts.cells(), grain, [&](Index begin, Index end) {
      monitor.throw_if_cancelled();
      for (Index number = begin; number < end; ++number) {
        const Cell cell = starts.cell(number);
        split->add_fibre(cell, scale, fibres[along].row<float>(row_of(cell, along)));
      }
    });
  }
  set_rows(std::move(fibres), scale);
}

Index GeneralTable::row_of(const Cell& cell, int along) const {
  Index row = 0;
  for (int mode = 0; mode < max_order; ++mode) row += cell[mode] * row_strides_[along][mode];
  return row;
}

void GeneralTable::list_new_rows(std::span<const Pick> path, int factor, RowsByParity& rows) const {
  if (path.empty() || path.back().factor == factor) return;
  const Cell& strides = row_strides_[factor];
  const Pick newest = path.back();
  const auto cross = [&](const auto& self, int mode, Index row, int sign) -> void {
    while (mode == factor || mode == newest.factor) ++mode;
    if (mode == geometry_.order()) {
      WeightedRow& added = rows.odd.emplace_back();
      added.row = row;
      added.weight = static_cast<float>(sign);
      return;
    }
    for (const Pick& pick : path) {
      if (pick.factor == mode) {
        self(self, mode + 1, row + (pick.index * strides[mode]), sign * pick.sign);
      }
    }
  };
  cross(cross, 0, newest.index * strides[newest.factor], newest.sign);
}

void GeneralTable::contract(std::span<const Factor> factors, int factor, float* out) const {
  Accumulator sum(fibres(factor), out);
  for_each_cell(factors, geometry_.order(), factor,
                [&](const Cell& cell, double weight) { sum.add(row_of(cell, factor), weight); });
  sum.flush();
}

}  // namespace planted
