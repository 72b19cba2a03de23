// A partition's matrix Z holds 1 / size between the points of each cluster. It is nonnegative, its
// rows sum to 1, its trace is k and its eigenvalues are 0 or 1. Its loss is <D, Z>, where D holds
// half the squared distances.
#include "verify/loss_checker.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"
#include "verify/rounding_error.hpp"

namespace planted {
namespace {

using Eigen::Index;

constexpr double no_loss_bound = -std::numeric_limits<double>::infinity();
/// More than underflow can take from any sum here.
constexpr double loss_underflow = 1e-290;

/// A number that <cost, Z> is not below for any partition. The multipliers are a matrix T by its
/// lower triangle, a vector y, and any number of columns V. With T cut down to the cost,
/// <cost, Z> >= <T, Z> >= sum(y) - |V|^2 + <T - (y 1' + 1 y') / 2 + V V', Z>.
double least_partition_cost(const Matrix& cost, Index k, std::span<const double> multipliers) {
  const Index n = cost.rows();
  const Index triangle = n * (n + 1) / 2;
  const Index rest = std::ssize(multipliers) - triangle;
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (rest < n || rest % n != 0 || rest > n * n || !std::ranges::all_of(multipliers, is_finite))
    return no_loss_bound;
  const Eigen::Map<const Vector> y(&multipliers[triangle], n);
  const Eigen::Map<const Matrix> v(y.data() + n, n, (rest / n) - 1);

  Matrix slack = outer_products(v, v);
  double largest = 0;
  for (Index row = 0, place = 0; row < n; ++row) {
    for (Index column = 0; column <= row; ++column) {
      const double entry = std::min(multipliers[place++], cost(row, column));
      largest = std::max(largest, std::abs(entry));
      slack(row, column) += entry - ((y[row] + y[column]) / 2);
    }
  }
  const double least =
      static_cast<double>(k) * eigenvalue_floor(slack.selfadjointView<Eigen::Lower>());
  // The entries of Z sum to n, so errors in those of the slack count n times the largest.
  const double lift = v.squaredNorm();
  const double magnitude =
      (static_cast<double>(n) * (largest + y.lpNorm<Eigen::Infinity>() + lift)) + std::abs(least);
  const double bound = y.sum() - lift + least -
                       (rounding_error(static_cast<double>(rest + 8)) * magnitude) - loss_underflow;
  return std::isfinite(bound) ? bound : no_loss_bound;
}

/// D from below and the labels' loss, in the unit of length of the widest coordinate's range.
struct LossCosts {
  double unit = 0;
  Matrix floor = {};
  double loss = 0;
  double loss_floor = 0;
  double loss_ceiling = 0;
};

/// Differences come first, so that the error is relative whatever the offset.
LossCosts loss_costs(const Matrix& points, std::span<const int> labels, const Vector& sizes) {
  const Index n = points.rows();
  LossCosts costs{.unit = (points.colwise().maxCoeff() - points.colwise().minCoeff()).maxCoeff()};
  require(points.allFinite() && std::isfinite(costs.unit),
          "the points and their differences must be finite");
  if (costs.unit == 0) costs.unit = 1;
  const Matrix columns = points.transpose();
  costs.floor.resize(n, n);
  for (Index point = 0; point < n; ++point) {
    costs.floor.col(point) =
        ((columns.colwise() - columns.col(point)) / costs.unit).colwise().squaredNorm() / 2;
    double within = 0;
    for (Index other = 0; other < n; ++other)
      within += labels[other] == labels[point] ? costs.floor(other, point) : 0;
    costs.loss += within / sizes[labels[point]];
  }
  const double error = rounding_error(static_cast<double>(points.cols() + (2 * n) + 8));
  costs.floor = ((costs.floor.array() * (1 - error)) - loss_underflow).max(0);
  costs.loss_floor = (costs.loss * (1 - error)) - loss_underflow;
  costs.loss_ceiling = (costs.loss * (1 + error)) + loss_underflow;
  return costs;
}

/// A number that the mixing, the sum of Z between different labels, is not above for any partition
/// of no greater loss. The first multiplier is that of the loss.
double most_mixing(const LossCosts& costs, std::span<const int> labels, Index k,
                   std::span<const double> multipliers) {
  if (multipliers.empty() || !(multipliers[0] >= 0) || std::isinf(multipliers[0])) return INFINITY;
  const double weight = multipliers[0];
  const Matrix cost =
      Matrix::NullaryExpr(costs.floor.rows(), costs.floor.rows(), [&](Index row, Index column) {
        const double apart = labels[row] == labels[column] ? 0 : 1;
        return (weight * costs.floor(row, column) * (1 - rounding_error(3))) -
               (apart * (1 + rounding_error(2)));
      });
  const double allowed = weight * costs.loss_ceiling;
  const double least = least_partition_cost(cost, k, multipliers.subspan(1));
  return allowed - least + (rounding_error(3) * (allowed + std::abs(least)));
}

}  // namespace

LossGuarantee check_loss(const Matrix& points, std::span<const int> labels,
                         const LossProof& proof) {
  const Index n = points.rows();
  require(points.size() > 0 && std::ssize(labels) == n, "there are {} labels for {} points",
          labels.size(), n);
  const auto [lowest, highest] = std::ranges::minmax(labels);
  require(lowest >= 0 && highest < n,
          "the labels run from {} to {}; they must be from 0 to below {}", lowest, highest, n);
  Vector sizes = Vector::Zero(highest + 1);
  for (const int label : labels) ++sizes[label];
  const double smallest = sizes.minCoeff();
  require(smallest > 0, "a label below {} is unused", highest);

  const SerialBlas serial;
  const LossCosts costs = loss_costs(points, labels, sizes);
  LossGuarantee guarantee{.loss = costs.loss * costs.unit * costs.unit};
  // Below the smallest size, the mixing is at least 2 m smallest / (smallest + m) for m points
  // moved.
  const double mixing = std::max(most_mixing(costs, labels, sizes.size(), proof.interval), 0.0);
  if (mixing < smallest) {
    const double moved = mixing * smallest / ((2 * smallest) - mixing) * (1 + rounding_error(4));
    guarantee.epsilon = std::floor(moved) / static_cast<double>(n) * (1 + rounding_error(1));
  }
  // If no rival can move a point, the labels' own loss is the least.
  const double least = guarantee.epsilon == 0
                           ? costs.loss_floor
                           : least_partition_cost(costs.floor, sizes.size(), proof.bound);
  const double bound = least * (1 - rounding_error(3)) * costs.unit * costs.unit;
  if (bound > 0 && std::isnormal(bound)) guarantee.lower_bound = bound;
  return guarantee;
}

}  // namespace planted
