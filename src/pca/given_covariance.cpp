#include "pca/given_covariance.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"

namespace planted {
namespace {

/// Of the largest variance: float32 can leave this much where there should be zero.
constexpr double negligible_share = 1e-7;

void check_variances(const Matrix& matrix) {
  const double largest = matrix.diagonal().cwiseAbs().maxCoeff<Eigen::PropagateNumbers>();
  for (Index at = 0; at < matrix.rows(); ++at) {
    require(matrix(at, at) >= -negligible_share * largest,
            "the variance of variable {} (counting from 0) is {}; it must be 0 or more", at,
            matrix(at, at));
  }
}

void make_symmetric(Matrix& matrix) {
  constexpr double correlation_round_off = 1e-4;
  const Vector spreads = matrix.diagonal().cwiseAbs().cwiseSqrt();
  const double floor = negligible_share * spreads.maxCoeff() * spreads.maxCoeff();
  for (Index column = 0; column < matrix.cols(); ++column) {
    for (Index row = 0; row < column; ++row) {
      double& upper = matrix(row, column);
      double& lower = matrix(column, row);
      if (std::isnan(upper)) upper = lower;
      if (std::isnan(lower)) lower = upper;
      require(!std::isnan(upper),
              "the covariance of variables {} and {} (counting from 0) is missing on both sides "
              "of the diagonal",
              row, column);
      require(std::abs(upper - lower) <=
                  floor + (correlation_round_off * spreads[row] * spreads[column]),
              "a covariance must be symmetric, but row {0}, column {1} (counting from 0) is {2} "
              "and row {1}, column {0} is {3}",
              row, column, upper, lower);
      upper = lower = (upper + lower) / 2;
    }
  }
}

}  // namespace

double normaliser(double magnitude) {
  return magnitude > 0 ? std::ldexp(0.5, std::min(-std::ilogb(magnitude), 1000)) : 1;
}

ScaledCovariance given_covariance(const Rows& table, bool standardised) {
  const Index size = table.width();
  require(table.count() == size, "a covariance must be square, but this table is {} by {}",
          table.count(), size);
  Matrix matrix = table.read(indices_between(0, size));
  for (Index column = 0; column < size; ++column) {
    for (Index row = 0; row < size; ++row) check_value(matrix(row, column), row, column);
  }
  check_variances(matrix);
  make_symmetric(matrix);
  const double factor = normaliser(matrix.cwiseAbs().maxCoeff());
  matrix *= factor;
  CovarianceMatrix covariance(CovarianceMatrix::Form::whole, std::move(matrix));
  if (standardised) covariance.standardise();
  return {std::move(covariance), standardised ? 1 : 1 / factor};
}

}  // namespace planted
