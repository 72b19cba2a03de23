#pragma once

#include <optional>

#include "cluster/fitter.hpp"

// Directions along which points fall into two groups.
namespace planted {

/// A Gaussian on a line.
struct Bump {
  double weight;
  double mean;
  double variance;
};

/// About what a point's log-likelihood loses if one Gaussian replaces the two. `excess` is the
/// same loss from other directions, were it certain which of the two each point came from.
double merging_loss(const Bump& first, const Bump& second, double excess = 0);

struct Cut {
  Vector direction;
  double threshold = 0;
  double gain =
      -std::numeric_limits<double>::infinity();  ///< In log-likelihood, for all the points.
};

struct CutLimits {
  Vector floors;              ///< The least variances of the columns.
  double least_share = 1e-6;  ///< Of either side.
};

/// The best cut near the direction, which is moved towards the discriminant of the two sides under
/// the covariance. The points are centred rows.
Cut refine_cut(const Matrix& points, const Vector& weights, const Ellipsoid& covariance,
               const CutLimits& limits, Vector direction);

/// The direction of the column in which the centred points have the lowest kurtosis.
Vector flattest_column(const Matrix& points);

/// The best cut among the directions in which the centred points are least Gaussian. It needs no
/// metric, and several points for each column.
Cut ungaussian_cut(const Matrix& points, const Ellipsoid& covariance, const CutLimits& limits,
                   RandomStream& random);

/// Thin parallel clusters look like one to k-means. If the fit's residuals show such a direction,
/// returns a metric in which it is long.
std::optional<Ellipsoid> thin_metric(const Sample& sample, const Fit& fit, RandomStream& random);

}  // namespace planted
