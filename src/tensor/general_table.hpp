#pragma once

#include "core/monitor.hpp"
#include "tensor/residual.hpp"
#include "tensor/split.hpp"
#include "tensor/table.hpp"

namespace planted {

/// The array in memory order, cut into rows of this length. No entry exceeds 1.
Fibres float_rows(const Residual& residual, Index length, Monitor& monitor);

/// The array's fibres, made contiguous mode by mode.
class GeneralTable final : public Table {
 public:
  /// In bytes, along every mode.
  GeneralTable(const Residual& residual, Monitor& monitor);
  /// In floats, along one mode alone, for Y + sigma Z, or Y if `split` is null. No entry of the
  /// scaled array exceeds 1.
  GeneralTable(const Residual& residual, int along, const Split* split, Monitor& monitor);

  void list_new_rows(std::span<const Pick> path, int factor, RowsByParity& rows) const override;
  void contract(std::span<const Factor> factors, int factor, float* out) const override;

 private:
  /// The row of the fibre along `along` through a cell.
  [[nodiscard]] Index row_of(const Cell& cell, int along) const;

  Geometry geometry_;
  /// [along][mode]: how far one step in `mode` moves among the fibres along `along`.
  std::array<Cell, max_order> row_strides_;
};

}  // namespace planted
