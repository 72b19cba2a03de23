#pragma once

#include <vector>

#include "cluster/capped_column.hpp"
#include "cluster/quasi_newton.hpp"
#include "sdp/splitting.hpp"

namespace planted {

std::vector<Index> positive_rows(const Eigen::Ref<const Vector>& column);

/// Limits of 1 on weighted means over pairs of points. Their multipliers are the squares of
/// `roots`, and so put a price on each pair that averages at most |roots|^2.
class PairLimits {
 public:
  PairLimits() = default;
  PairLimits(const PairLimits&) = delete;
  PairLimits(PairLimits&&) = delete;
  PairLimits& operator=(const PairLimits&) = delete;
  PairLimits& operator=(PairLimits&&) = delete;
  virtual ~PairLimits() = default;

  /// Of length 1, and favouring no limit.
  [[nodiscard]] virtual Vector even_roots() const = 0;
  /// Of the pairs of any point, by row, with `count` points from the first on, by column.
  [[nodiscard]] virtual Matrix prices(const Vector& roots, Index first, Index count) const = 0;
  /// The gradient, in the roots, of the sum of such prices times weights that are mostly 0.
  [[nodiscard]] virtual Vector slope(const Vector& roots, Index first,
                                     const MatrixView& weights) const = 0;
  /// The mean logarithm of the multipliers' eigenvalues, and its gradient.
  [[nodiscard]] virtual std::pair<double, Vector> mean_logarithm(const Vector& roots) const = 0;
};

/// Over the pseudoexpectations M of w w', for sets w of `size` points within the limits, minimises
/// <cost, M>, or |M|^2 / 2 if the cost is empty. Matrices are stored whole: the cone's side makes
/// them symmetric, which leaves the columns independent on the other side.
class PairSplitting final : public Splitting {
 public:
  /// The limits outlive this. The size is from 2 to the side. A cost is scaled so that the
  /// multipliers add up to about 1.
  PairSplitting(const PairLimits& limits, Index side, Index size, Matrix cost = {});

  [[nodiscard]] const PsdCone& cone() const override { return cone_; }
  [[nodiscard]] std::pair<Vector, Vector> start() override;
  void project(const Vector& state, Vector& projected, bool exactly) override;
  void fit(Vector& matrix, double penalty) override;
  [[nodiscard]] double value() const override;
  [[nodiscard]] double bound(const Vector& dual) const override;

  /// The last fit: nonnegative, but only nearly symmetric.
  [[nodiscard]] const Matrix& fitted() const { return fitted_; }
  [[nodiscard]] Vector roots() const { return multipliers_.head(multipliers_.size() - 1); }

 private:
  [[nodiscard]] bool is_linear() const { return cost_.size() > 0; }
  void minimise(Matrix pull, double stiffness, int evaluations);
  double respond(const Matrix& pull, double stiffness, const Vector& multipliers, Vector& gradient);

  const PairLimits& limits_;
  Index side_;
  double size_;
  Matrix cost_;
  double unit_;  ///< About the multipliers' sum.
  PsdCone cone_;
  std::vector<CappedColumn> columns_;
  QuasiNewton search_;
  Vector multipliers_;  ///< The roots, and then that of the sum of all entries.
  Matrix fitted_;
  Vector projected_;
  double penalty_ = 0;
  double accuracy_ = 0;   ///< That the search aims for.
  double imbalance_ = 0;  ///< What the search's last gradient may be worth, over size^2.
};

}  // namespace planted
