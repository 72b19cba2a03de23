#pragma once

#include <functional>
#include <span>

#include "core/monitor.hpp"
#include "tensor/residual.hpp"

// Passes over an array or a block, in tasks that do not depend on the thread count.
namespace planted {

/// Consecutive entries of one row.
struct Strip {
  Index task;
  Index offset;
  Cell first;
  Run entries;

  [[nodiscard]] Index size() const {
    return std::visit([](auto run) { return std::ssize(run); }, entries);
  }
};

/// Sees an array as a matrix whose rows span its last `inner_modes` in memory, and cuts that into
/// bands of rows and tiles of columns. Task number `band * tiles + tile` covers one rectangle.
struct Tiling {
  static constexpr Index width = 4096;

  explicit Tiling(const Geometry& geometry, int inner = 1);
  [[nodiscard]] Index tasks() const { return bands * tiles; }
  [[nodiscard]] Index first_offset(Index task) const {
    return (task / tiles * band_rows * length) + (task % tiles * width);
  }

  int inner_modes;
  Index length;
  Index rows;
  Index tiles;
  Index band_rows;
  Index bands;
};

/// With the fibres along the contiguous mode as rows.
void for_each_strip(const Residual& residual, Monitor& monitor,
                    const std::function<void(const Strip&)>& visit);

void for_each_strip(const Residual& residual, const Tiling& tiling, Monitor& monitor,
                    const std::function<void(const Strip&)>& visit);

inline constexpr Index most_block_tasks = 16;

/// Calls visit(task, cell, product of weights) for each of a block's fibres along the contiguous
/// mode, whose index in the cell is 0.
void for_each_block_row(const Geometry& geometry, std::span<const Factor> factors,
                        const std::function<void(Index, const Cell&, double)>& visit);

}  // namespace planted
