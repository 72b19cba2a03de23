#include "cluster/ellipsoid.hpp"

#include <Eigen/Cholesky>

namespace planted {

void add_to_diagonal(Matrix& covariance, const Vector& variances) {
  if (is_dense(covariance)) {
    covariance.diagonal() += variances;
  } else {
    covariance += variances;
  }
}

Tally tally_of(const MatrixView& points, const Vector& weights, bool dense) {
  const double count = weights.sum();
  Vector mean = points.transpose() * (weights / count);
  const Eigen::ArrayXd roots = (weights / count).cwiseSqrt();
  const Matrix spread = (points.rowwise() - mean.transpose()).array().colwise() * roots;
  return {count, std::move(mean),
          dense ? inner_products(spread, spread) : spread.colwise().squaredNorm().transpose()};
}

Tally combined(const Tally& first, const Tally& second) {
  const double count = first.count + second.count;
  const double share = second.count / count;
  const Vector gap = second.mean - first.mean;
  const Matrix between =
      is_dense(first.covariance) ? Matrix(gap * gap.transpose()) : gap.cwiseAbs2();
  return {count, first.mean + (share * gap),
          ((1 - share) * (first.covariance + (share * between))) + (share * second.covariance)};
}

std::vector<Index> independent_columns(const MatrixView& points) {
  constexpr double least_unexplained = 1e-11;
  // Differences from a row are exactly zero in a constant column.
  Matrix rest =
      tally_of(points.rowwise() - points.row(0), Vector::Ones(points.rows()), true).covariance;
  const Vector variances = rest.diagonal();
  std::vector<Index> columns;
  for (Index column = 0; column < points.cols(); ++column) {
    if (!(rest(column, column) > least_unexplained * variances[column])) continue;
    columns.push_back(column);
    const Vector explained = rest.col(column) / std::sqrt(rest(column, column));
    rest.noalias() -= explained * explained.transpose();
  }
  return columns;
}

Ellipsoid::Ellipsoid(Matrix covariance) : covariance_(std::move(covariance)) {
  if (!is_dense(covariance_)) {
    precision_ = covariance_.cwiseInverse();
    whitener_ = precision_.cwiseSqrt();
    log_determinant_ = covariance_.array().log().sum();
    return;
  }
  // Columns that are sums of others make the matrix singular.
  Matrix factor = covariance_;
  factor.diagonal() *= 1 + 1e-10;
  const Eigen::LLT<Eigen::Ref<Matrix>> factored(factor);
  whitener_.setIdentity(factor.rows(), factor.rows());
  // A column at a time, which spares small matrices the blocked solver's set-up.
  for (Index column = 0; column < factor.rows(); ++column) {
    factor.topLeftCorner(column + 1, column + 1)
        .transpose()
        .triangularView<Eigen::Upper>()
        .solveInPlace(whitener_.col(column).head(column + 1));
  }
  precision_.noalias() = whitener_ * whitener_.transpose();
  log_determinant_ =
      factored.info() == Eigen::Success ? 2 * factor.diagonal().array().log().sum() : NAN;
}

Matrix Ellipsoid::whiten(const MatrixView& points) const {
  return is_dense(covariance_) ? product(points, whitener_)
                               : points * whitener_.col(0).asDiagonal();
}

Vector Ellipsoid::solve(const Vector& vector) const {
  return is_dense(covariance_) ? Vector(precision_ * vector) : precision_.cwiseProduct(vector);
}

double Ellipsoid::variance_along(const Vector& direction) const {
  return is_dense(covariance_) ? direction.dot(covariance_.lazyProduct(direction))
                               : direction.cwiseAbs2().dot(covariance_.col(0));
}

double Ellipsoid::relative_size(const Matrix& other) const {
  const double trace = other.cols() == precision_.cols()
                           ? precision_.cwiseProduct(other).sum()
                           : diagonal_of(precision_).dot(diagonal_of(other));
  return trace / static_cast<double>(covariance_.rows());
}

}  // namespace planted
