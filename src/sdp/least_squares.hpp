#pragma once

#include <memory>

#include "sdp/program.hpp"

namespace planted {

/// Minimises (|cells y|^2 + norm_weight |norm y|^2) / 2 - pull . y subject to equalities y = right.
/// Most entries of y share no cell with another, and cost one division each.
class LeastSquares {
 public:
  /// The program outlives this.
  explicit LeastSquares(const Program& program, double norm_weight = 0);
  LeastSquares(const LeastSquares&) = delete;
  LeastSquares(LeastSquares&&) = delete;
  LeastSquares& operator=(const LeastSquares&) = delete;
  LeastSquares& operator=(LeastSquares&&) = delete;
  ~LeastSquares();

  /// Replaces the pull by y. Returns the multipliers: pull = hessian y + equalities' multipliers.
  Vector solve(Vector& pull, const Vector& right) const;

  /// The dual that balances the cost with the least change to the Gram matrix.
  [[nodiscard]] Dual balance(const Vector& cost, Vector gram) const;

  [[nodiscard]] const Sparse& adjoint() const { return adjoint_; }  ///< cells'.

 private:
  struct Factors;

  void factor_hessian(const Sparse& extra_rows);
  void factor_equalities();
  void divide(Vector& vector) const;

  const Program& program_;
  Sparse adjoint_;
  Vector stiffness_;  ///< 1 for the equalities that are also added to the Hessian.
  Vector inverse_diagonal_;
  std::vector<int> coupled_;
  std::unique_ptr<Factors> factors_;
};

}  // namespace planted
