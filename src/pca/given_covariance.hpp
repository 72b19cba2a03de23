#pragma once

#include "core/rows.hpp"
#include "pca/covariance_matrix.hpp"

namespace planted {

/// The user's covariance is `unit` times the matrix.
struct ScaledCovariance {
  CovarianceMatrix matrix;
  double unit;
};

/// The power of two that takes a magnitude to between 1/2 and 1, and so rounds nothing.
double normaliser(double magnitude);

/// Averages round-off asymmetry away, and fills a NaN from across the diagonal. Throws InputError.
ScaledCovariance given_covariance(const Rows& table, bool standardised);

}  // namespace planted
