#pragma once

#include <limits>

#include "sdp/splitting.hpp"

namespace planted {

/// Minimises <cost, X> over the positive semidefinite X of trace 1. The simple set is the ball
/// sum |X_ij| <= k.
class SparseSplitting final : public Splitting {
 public:
  SparseSplitting(const Matrix& cost, Index k);

  [[nodiscard]] const PsdCone& cone() const override { return cone_; }
  [[nodiscard]] std::pair<Vector, Vector> start() override;
  void project(const Vector& state, Vector& projected, bool exactly) override;
  void fit(Vector& matrix, double penalty) override;
  [[nodiscard]] double value() const override { return value_; }
  /// Holds for any matrix as the dual, with rounding errors allowed for.
  [[nodiscard]] double bound(const Vector& dual) const override;

  [[nodiscard]] Index side() const { return side_; }

 private:
  /// What must be taken from every entry's magnitude to reach the ball.
  [[nodiscard]] double shrinkage_for(const Vector& matrix, double guess);

  Index side_;
  double k_;
  PsdCone cone_;
  Vector cost_;
  Vector weights_;  ///< Of the packing.
  Vector magnitudes_;
  Vector diagonal_;
  double multiplier_ = 0;  ///< Of the ball, in the last fit.
  double value_ = 0;
};

/// The basic relaxation of sparse PCA: maximise <S, X> over the positive semidefinite X with trace
/// 1 and sum |X_ij| <= k. The entries of S are of size about 1 at most.
class SparseRelaxation {
 public:
  SparseRelaxation(const Matrix& symmetric, Index k, double tolerance);

  /// Goes on until so many steps are done in all, unless the solve ends sooner.
  void advance(Index steps, Monitor& monitor);
  /// Goes on to the tolerance, or until the bound is at most `low_enough`.
  void solve(Monitor& monitor, double low_enough = -std::numeric_limits<double>::infinity());

  /// On the optimum, and so on x' S x for every k-sparse unit x, however far the solve has come.
  [[nodiscard]] double bound() const { return bound_; }
  /// Only nearly feasible.
  [[nodiscard]] Matrix solution() const;

 private:
  SparseSplitting splitting_;
  DouglasRachford iteration_;
  double tolerance_;
  double bound_;
  bool ended_ = false;
};

}  // namespace planted
