#include "verify/overlap_checker.hpp"

#include <algorithm>
#include <cmath>

#include "verify/rounding_error.hpp"

// The proof, and the layout of the multipliers, are in docs/sos-clustering.md.
namespace planted {
namespace {

/// Larger multipliers could overflow, and larger prices would only add rounding error.
constexpr double largest_overlap_number = 1e9;

/// From below, and above the diagonal only: the sum of multiplier (x_i - x_j)^power / bound.
Matrix least_pair_prices(const OverlapQuestion& question, std::span<const double> multipliers) {
  const Index points = std::ssize(question.labels);
  Matrix prices = Matrix::Zero(points, points);
  Eigen::ArrayXd squares(points);
  for (Index at = 0; const SpreadLimit& limit : question.limits) {
    std::array<double, 4> weights = pair_moment_bounds(limit);
    for (double& weight : weights) weight = multipliers[at++] / weight;
    const Eigen::Map<const Eigen::ArrayXd> positions(limit.positions.data(), points);
    for (Index point = 1; point < points; ++point) {
      auto square = squares.head(point);
      square = (((positions.head(point) - positions[point]).abs() * (1 - rounding_error(2))) -
                (2 * limit.error))
                   .max(0)
                   .min(1e37)
                   .square();
      prices.col(point).head(point).array() +=
          square *
          (weights[0] + square * (weights[1] + square * (weights[2] + square * weights[3])));
    }
  }
  return prices.cwiseMin(largest_overlap_number) *
         (1 - rounding_error(question.limits.size() + 32.0));
}

double floor_of_least_sum(std::vector<double>& values, Index count) {
  std::ranges::nth_element(values, values.begin() + count - 1);
  const Eigen::Map<const Vector> least(values.data(), count);
  return least.sum() - (rounding_error(count + 1) * least.lpNorm<1>());
}

bool is_well_posed(const OverlapQuestion& question, std::span<const double> multipliers) {
  const std::size_t points = question.labels.size();
  const std::size_t moments = 4 * question.limits.size();
  const auto is_sound = [&](const SpreadLimit& limit) {
    return limit.positions.size() == points && limit.error >= 0 && limit.error < 1e150 &&
           std::ranges::all_of(limit.positions, [](double x) { return std::isfinite(x); });
  };
  return question.least_size >= 2 && question.least_size <= std::ssize(question.labels) &&
         std::ranges::all_of(question.limits, is_sound) &&
         multipliers.size() == moments + (points * (points - 1)) &&
         std::ranges::all_of(multipliers,
                             [](double x) { return std::abs(x) <= largest_overlap_number; }) &&
         std::ranges::all_of(multipliers.first(moments), [](double x) { return x >= 0; });
}

}  // namespace

// The odd central moments m3 and m5 enter as -20 m3^2 and as -112 m3 m5 <= 28 (m2 m6 - m4^2).
std::array<double, 4> pair_moment_bounds(const SpreadLimit& limit) {
  const auto [second, fourth, sixth, eighth] = limit.bounds;
  std::array bounds{2 * second, (2 * fourth) + (6 * second * second),
                    (2 * sixth) + (30 * second * fourth),
                    (2 * eighth) + (84 * second * sixth) + (42 * fourth * fourth)};
  // The last term covers underflow.
  for (double& bound : bounds)
    bound = bound >= 0 ? (bound * (1 + rounding_error(6))) + 1e-290 : INFINITY;
  return bounds;
}

double check_overlap(const OverlapQuestion& question, std::span<const double> multipliers) {
  if (!is_well_posed(question, multipliers)) return 0;
  const Index points = std::ssize(question.labels);
  const Index size = question.least_size;
  const Index moments = 4 * std::ssize(question.limits);
  const Matrix prices = least_pair_prices(question, multipliers).selfadjointView<Eigen::Upper>();
  Matrix dual(points, points);
  std::vector<double> costs;
  for (Index point = 0, at = moments; point < points; ++point) {
    costs.clear();
    for (Index other = 0; other < points; ++other) {
      if (other == point) continue;
      const double entry = dual(other, point) = multipliers[at++];
      const double price = prices(other, point);
      const double crossing = question.labels[other] == question.labels[point] ? 0 : 1;
      costs.push_back(price - crossing - entry -
                      (rounding_error(4) * (price + 1 + std::abs(entry))));
    }
    dual(point, point) = floor_of_least_sum(costs, size - 1);
  }
  const double least = eigenvalue_floor((dual + dual.transpose()) / 2) -
                       (rounding_error(points) * dual.lpNorm<Eigen::Infinity>());
  const double allowance = Eigen::Map<const Vector>(multipliers.data(), moments).sum();
  const double saving = least / (least > 0 ? size : size - 1);
  const double overlap =
      1 - allowance + saving - (rounding_error(moments + 4) * (1 + allowance + std::abs(saving)));
  return overlap > 0 ? std::min(overlap, 1.0) : 0;
}

}  // namespace planted
