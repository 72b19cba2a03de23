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

  /// A trifle that the Hessian's diagonal also holds, so that it is never singular. Adding
  /// damping() times an earlier y to the pull cancels it as y settles.
  [[nodiscard]] const Eigen::SparseVector<double>& damping() const { return damping_; }

  /// The equalities give way by these times their multipliers, so that they may depend on one
  /// another. Taking that from the right side, for earlier multipliers, cancels it likewise.
  [[nodiscard]] const Vector& softness() const { return softness_; }

  /// The dual that balances the cost with the least change to the Gram matrix.
  [[nodiscard]] Dual balance(const Vector& cost, Vector gram) const;

  [[nodiscard]] const Sparse& adjoint() const { return adjoint_; }  ///< cells'.

 private:
  class Factor;

  void factor_coupled(const Sparse& couplings, const Vector& diagonal);
  void factor_ties();
  void divide(Vector& vector) const;

  const Program& program_;
  Sparse adjoint_;
  Eigen::SparseVector<double> damping_;
  Vector softness_;
  Vector inverse_diagonal_;
  std::vector<int> coupled_;
  std::unique_ptr<Factor> coupled_factor_;
  /// The equalities, and then the cells of several entries, if those are fewer than they couple.
  Sparse ties_;
  Eigen::SparseMatrix<double> responses_;  ///< What the ties move y by.
  std::unique_ptr<Factor> tie_factor_;
};

}  // namespace planted
