#include "cluster/overlap_program.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/pair_splitting.hpp"
#include "sdp/kernels.hpp"

namespace planted {
namespace {

/// Four limits for each direction, one for each even power of the pairs' differences along it.
class DirectionLimits final : public PairLimits {
 public:
  explicit DirectionLimits(const OverlapQuestion& question)
      : positions_(question.labels.size(), question.limits.size()), weights_(4, positions_.cols()) {
    const Eigen::Array4d powers(2, 4, 6, 8);
    for (Index direction = 0; const SpreadLimit& limit : question.limits) {
      const Eigen::Array4d bounds(pair_moment_bounds(limit).data());
      // Differences are cut off where they exceed a bound so far that more would only be stiff.
      const double reach = std::min((1e6 * bounds).pow(1 / powers).minCoeff(), 1e37);
      weights_.col(direction) = Eigen::pow(reach, powers) / bounds;
      positions_.col(direction++) =
          Eigen::ArrayXd::Map(limit.positions.data(), positions_.rows()) / reach;
    }
  }

  [[nodiscard]] Vector even_roots() const override {
    return Vector::Ones(weights_.size()).normalized();
  }

  [[nodiscard]] Matrix prices(const Vector& roots, Index first, Index count) const override {
    const Eigen::Array4Xd rates = weights_ * roots.reshaped(4, weights_.cols()).array().square();
    Matrix prices = Matrix::Zero(positions_.rows(), count);
    for (Index column = 0; column < count; ++column) {
      for (Index direction = 0; direction < rates.cols(); ++direction) {
        add_even_powers(&positions_(0, direction), prices.rows(),
                        positions_(first + column, direction), &rates(0, direction),
                        &prices(0, column));
      }
    }
    return prices;
  }

  [[nodiscard]] Vector slope(const Vector& roots, Index first,
                             const MatrixView& weights) const override {
    Eigen::Array4Xd moments = Eigen::Array4Xd::Zero(4, weights_.cols());
    for (Index column = 0; column < weights.cols(); ++column) {
      const std::vector<Index> rows = positive_rows(weights.col(column));
      const Eigen::ArrayXd shares = weights.col(column)(rows);
      Eigen::ArrayXd square(rows.size());
      for (Index direction = 0; direction < moments.cols() && !rows.empty(); ++direction) {
        square =
            (positions_.col(direction)(std::span(rows)) - positions_(first + column, direction))
                .square()
                .min(1);
        moments.col(direction) += Eigen::Array4d(
            (shares * square).sum(), (shares * square.square()).sum(),
            (shares * square.cube()).sum(), (shares * square.square().square()).sum());
      }
    }
    return 2 * roots.array() * (moments * weights_).reshaped();
  }

  [[nodiscard]] std::pair<double, Vector> mean_logarithm(const Vector& roots) const override {
    return {roots.array().square().log().mean(), roots.cwiseInverse() * (2.0 / roots.size())};
  }

 private:
  Eigen::ArrayXXd positions_;  ///< In units of the cut-off.
  Eigen::Array4Xd weights_;    ///< Of the powers of a difference in those units.
};

/// The typical price of the cheapest pairs that a straddling set could be made of.
double straddling_price(const Matrix& prices, const Matrix& crossing, Index size) {
  Vector crossings = (crossing.array() > 0).select(prices, INFINITY).reshaped();
  const Index rank = std::min<Index>(size * size / 4, crossing.sum() / 2);
  std::nth_element(crossings.begin(), crossings.begin() + rank, crossings.end());
  return std::clamp(crossings[rank], 1.0, 1e6);
}

/// Any dual is valid, so the solve may end early.
Index affordable_overlap_steps(double points, double moments) {
  constexpr double budget = 0.18;  // In seconds on a nominal core.
  const double step = points * points * (5e-8 + (3e-10 * points) + (1e-9 * moments));
  return std::clamp(budget / step, 15.0, 300.0);
}

}  // namespace

std::vector<double> prove_overlap(const OverlapQuestion& question, Monitor& monitor) {
  const Index points = std::ssize(question.labels);
  const Index size = question.least_size;
  const Index moments = 4 * std::ssize(question.limits);
  const Matrix crossing = Matrix::NullaryExpr(points, points, [&](Index row, Index column) {
    return question.labels[row] == question.labels[column] ? 0.0 : 1.0;
  });
  if (size < 2 || size > points) return {};
  if (moments == 0 || crossing.isZero())
    return std::vector<double>(moments + (points * (points - 1)));

  const DirectionLimits limits(question);
  const double unit =
      straddling_price(limits.prices(limits.even_roots(), 0, points), crossing, size);
  PairSplitting splitting(limits, points, size, -unit * crossing);
  // The further apart the clusters, the larger the cone's dual is beside the prices.
  DouglasRachford iteration(splitting, 3 * std::min(unit, 25.0));
  iteration.run({.tolerance = 1e-2,
                 .floor = 1e-3 * size * size,
                 .most_steps = affordable_overlap_steps(points, moments)},
                INFINITY, monitor);

  std::vector<double> multipliers;
  for (const double root : splitting.roots()) multipliers.push_back(root * root / unit);
  // Digits beyond these gain nothing, and would lengthen a file.
  const double grid = std::pow(10, 3 + std::ceil(std::log10(unit)));
  const auto dual = iteration.dual().reshaped(points, points);
  for (Index point = 0; point < points; ++point) {
    for (Index other = 0; other < points; ++other) {
      if (other != point)
        multipliers.push_back(std::round(dual(other, point) / unit * grid) / grid);
    }
  }
  return multipliers;
}

}  // namespace planted
