#pragma once

#include <vector>

#include "core/dense.hpp"
#include "planted/tensor.hpp"

// A covariance is a square matrix, or a column that holds a diagonal one.
namespace planted {

/// Beyond this many columns, covariances are diagonal.
inline constexpr Index most_dense_columns = 128;

inline bool is_dense(const Matrix& covariance) { return covariance.cols() > 1; }
inline Vector diagonal_of(const Matrix& covariance) {
  return is_dense(covariance) ? Vector(covariance.diagonal()) : Vector(covariance);
}
void add_to_diagonal(Matrix& covariance, const Vector& variances);

/// The weight, mean and covariance of some points.
struct Tally {
  double count;
  Vector mean;
  Matrix covariance;
};

/// Each point is a row.
Tally tally_of(const MatrixView& points, const Vector& weights, bool dense);
Tally combined(const Tally& first, const Tally& second);

/// The columns of the points that are neither constant nor a combination of earlier ones.
std::vector<Index> independent_columns(const MatrixView& points);

/// A covariance with a positive diagonal, and its factors.
class Ellipsoid {
 public:
  explicit Ellipsoid(Matrix covariance);

  [[nodiscard]] const Matrix& covariance() const { return covariance_; }
  [[nodiscard]] const Matrix& precision() const { return precision_; }
  /// Upper triangular or diagonal, and its product with its transpose is the precision.
  [[nodiscard]] const Matrix& whitener() const { return whitener_; }
  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  /// The rows, in coordinates where this is the unit sphere.
  [[nodiscard]] Matrix whiten(const MatrixView& points) const;
  [[nodiscard]] Vector solve(const Vector& vector) const;
  [[nodiscard]] double variance_along(const Vector& direction) const;
  /// The mean of the other covariance's variances in those coordinates.
  [[nodiscard]] double relative_size(const Matrix& other) const;

 private:
  Matrix covariance_;
  Matrix whitener_;
  Matrix precision_;
  double log_determinant_;
};

}  // namespace planted
