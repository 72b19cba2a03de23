#pragma once

#include "core/monitor.hpp"
#include "tensor/multisets.hpp"
#include "tensor/residual.hpp"
#include "tensor/split.hpp"
#include "tensor/table.hpp"

namespace planted {

/// The coefficients of the polynomial <Y, u^p>, in 1/(p-1)! of the array's entries.
///
/// There is a row for each multiset r of fewer than p indices. For j outside r, column j holds the
/// coefficient of the monomial u^r u_j^(p - |r|). The rows with |r| = p - 1 also cover j inside r,
/// so that together they give the gradient.
class SymmetricTable final : public Table {
 public:
  /// In bytes. They depend on neither the array's layout nor the order of its modes.
  SymmetricTable(const Residual& residual, Monitor& monitor);
  /// In floats, for Y + sigma Z, or Y if `split` is null. No entry of the scaled array exceeds 1.
  SymmetricTable(const Residual& residual, const Split* split, Monitor& monitor);

  [[nodiscard]] const Multisets& multisets() const { return multisets_; }

  void list_new_rows(std::span<const Pick> path, int factor, RowsByParity& rows) const override;
  void contract(std::span<const Factor> factors, int factor, float* out) const override;
  [[nodiscard]] Index first_unfolding_row() const override { return multisets_.first(order_ - 1); }

 private:
  int order_;
  Multisets multisets_;
};

}  // namespace planted
