#pragma once

#include "sdp/program.hpp"
#include "sos/span.hpp"

namespace planted {

/// A relaxation in floating point, over its independent moments.
class NumericForm {
 public:
  /// The relaxation outlives this, unchanged.
  NumericForm(const Relaxation& relaxation, Monitor& monitor);

  [[nodiscard]] const Relaxation& relaxation() const { return relaxation_; }
  [[nodiscard]] const Span& span() const { return span_; }
  [[nodiscard]] const Blocks& blocks() const { return shared_.blocks; }
  /// Whether the relaxation bounds the model's objective in any way.
  [[nodiscard]] bool reaches_objective() const;

  /// Minimises the model's objective, with the constant's moment at 1 by a last equality.
  [[nodiscard]] Program bound_program() const;
  /// Its value is the greatest s up to 1 for which the cost is a sum of squares whose Gram matrix
  /// is at least s times the identity. A last block and a last equality, whose multiplier is s, fix
  /// the trace in place of the constant's moment. It is always feasible and bounded.
  [[nodiscard]] Program margin_program(const Vector& cost) const;

  [[nodiscard]] Vector cost_of(const Polynomial& polynomial) const;
  /// What the exact equality was multiplied by.
  [[nodiscard]] double equality_scale(Index equality) const { return equality_scales_[equality]; }
  /// -1 for a monomial that is not an unknown.
  [[nodiscard]] int column_of(const Monomial& monomial) const;
  [[nodiscard]] const std::vector<int>& column_moments() const { return column_moments_; }

 private:
  void add_rows(const Forms& forms, const std::vector<double>& scales, Sparse& rows,
                Index first) const;

  const Relaxation& relaxation_;
  Span span_;
  std::vector<int> columns_;
  std::vector<int> column_moments_;
  std::vector<double> pool_;
  std::vector<double> equality_scales_;
  Program shared_;  ///< What both programs have.
};

}  // namespace planted
