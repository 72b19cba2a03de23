#include "cluster/cuts.hpp"

#include "core/rows.hpp"

namespace planted {
namespace {

double choice_entropy(double share) {
  return -(share * std::log(share)) - ((1 - share) * std::log1p(-share));
}

/// Each side's variance borrows from the other's, or a side of one point would gain without limit.
double cutting_gain(const Eigen::Array3d& left, const Eigen::Array3d& right, double floor) {
  constexpr double borrowed = 5;
  // What merging_loss() makes of the two sides of a Gaussian, beside their entropy.
  constexpr double gain_of_nothing = 0.05;
  const auto scatter = [](const Eigen::Array3d& sums) {
    return std::max(0.0, sums[2] - (sums[1] * sums[1] / sums[0]));
  };
  const double total = left[0] + right[0];
  const double within = (scatter(left) + scatter(right)) / total;
  const auto bump = [&](const Eigen::Array3d& sums) {
    return Bump{sums[0], sums[1] / sums[0],
                std::max(floor, (scatter(sums) + (borrowed * within)) / (sums[0] + borrowed))};
  };
  return total * (merging_loss(bump(left), bump(right)) -
                  (gain_of_nothing * choice_entropy(left[0] / total)));
}

/// The best threshold for positions of mean about 0.
Cut cut_along(const Vector& positions, const Vector& weights, double floor, double least_share) {
  constexpr Index bins = 24;
  const double reach =
      3.5 * std::sqrt((weights.dot(positions.cwiseAbs2()) / weights.sum()) + floor);
  const double width = 2 * reach / bins;
  Cut best;
  if (!std::isnormal(width)) return best;
  Eigen::Array<double, 3, bins> sums = Eigen::Array<double, 3, bins>::Zero();
  for (Index row = 0; row < positions.size(); ++row) {
    const double position = positions[row];
    sums.col(static_cast<Index>(std::clamp((position + reach) / width, 0.0, bins - 1.0))) +=
        weights[row] * Eigen::Array3d(1, position, position * position);
  }
  const Eigen::Array3d all = sums.rowwise().sum();
  Eigen::Array3d left = Eigen::Array3d::Zero();
  for (Index bin = 0; bin + 1 < bins; ++bin) {
    left += sums.col(bin);
    if (sums(0, bin) == 0 || std::min(left[0], all[0] - left[0]) < least_share * all[0]) continue;
    const double gain = cutting_gain(left, all - left, floor);
    if (gain > best.gain) best = {{}, (static_cast<double>(bin + 1) * width) - reach, gain};
  }
  return best;
}

/// The typical points' offsets from their parts, in units of the parts' sizes.
Matrix residuals_of(const Sample& sample, const Fit& fit) {
  const Mixture& mixture = fit.mixture;
  const double farthest = (4.0 * static_cast<double>(sample.width())) + 20;
  std::vector<Index> rows =
      thinned(indices_between(0, sample.count), std::max<Index>(1024, 256 * sample.width()));
  std::erase_if(rows, [&](Index row) {
    return fit.findings(row, stray_chance) > 0.5 || fit.findings(row, squared_distance) > farthest;
  });
  Matrix residuals = sample.points(rows, Eigen::all);
  for (Index place = 0; place < residuals.rows(); ++place) {
    const Part& part = mixture.parts[static_cast<Index>(fit.findings(rows[place], nearest_part))];
    residuals.row(place) = (residuals.row(place) - part.mean.transpose()) / std::sqrt(part.scale);
  }
  return residuals * std::sqrt(mixture.parts.front().scale);
}

/// For white points, groups of like size show as a low fourth moment, and groups of unlike size as
/// a high third one. Each column is a direction that is locally best for one of the two.
Matrix ungaussian_directions(const Matrix& white, RandomStream& random) {
  constexpr int steps = 16;
  const Index even = std::min<Index>(white.cols() + 1, 12);
  const Vector lengths = white.rowwise().squaredNorm();
  Matrix directions =
      Matrix::NullaryExpr(white.cols(), even + 1, [&] { return random.uniform() - 0.5; });
  const Index informed = even / 2;
  directions.leftCols(informed) =
      eigenpairs(inner_products(white, lengths.asDiagonal() * white)).vectors.rightCols(informed);
  directions.col(even) += white.transpose() * lengths;
  for (int step = 0; step < steps; ++step) {
    directions.colwise().normalize();
    Matrix powers = product(white, directions);
    powers.leftCols(even) = -powers.leftCols(even).array().cube();
    powers.col(even) = powers.col(even).cwiseAbs2();
    directions.col(even).setZero();
    directions = (3.5 * directions) + (inner_products(white, powers) / white.rows());
  }
  return directions;
}

}  // namespace

// The loss is what sure labels would gain, less the information that a point has on its label.
// That is at most the gain and at most the labels' entropy, and within 0.02 of this smooth minimum
// of the two when the bumps are alike.
double merging_loss(const Bump& first, const Bump& second, double excess) {
  const double share = std::clamp(first.weight / (first.weight + second.weight), 1e-12, 1 - 1e-12);
  const double gap = first.mean - second.mean;
  const double variance =
      (share * first.variance) + ((1 - share) * (second.variance + (share * gap * gap)));
  const double gain = excess + (((share * std::log(variance / first.variance)) +
                                 ((1 - share) * std::log(variance / second.variance))) /
                                2);
  const double ratio = gain / choice_entropy(share);
  return gain * (1 - (1 / std::sqrt(std::sqrt(1 + (ratio * ratio * ratio * ratio)))));
}

Cut refine_cut(const Matrix& points, const Vector& weights, const Ellipsoid& covariance,
               const CutLimits& limits, Vector direction) {
  constexpr int most_rounds = 4;
  Cut best;
  for (int round = 0; round < most_rounds; ++round) {
    const Vector positions = points * direction;
    const Cut cut =
        cut_along(positions, weights, limits.floors.dot(direction.cwiseAbs2()), limits.least_share);
    if (!(cut.gain > best.gain)) break;
    const bool settled = cut.gain < best.gain + 1;
    best = {direction, cut.threshold, cut.gain};
    if (settled) break;
    direction = covariance.solve(points.transpose() *
                                 (positions.array() >= cut.threshold).select(weights, 0).matrix());
  }
  return best;
}

Vector flattest_column(const Matrix& points) {
  const auto squares = points.array().square();
  Index flattest = 0;
  ((squares.square().colwise().sum() + 1e-290) / (squares.colwise().sum().square() + 1e-300))
      .minCoeff(&flattest);
  return Vector::Unit(points.cols(), flattest);
}

Cut ungaussian_cut(const Matrix& points, const Ellipsoid& covariance, const CutLimits& limits,
                   RandomStream& random) {
  Matrix directions =
      covariance.whitener() * ungaussian_directions(covariance.whiten(points), random);
  // The thin direction is often one column.
  directions.conservativeResize(Eigen::NoChange, directions.cols() + 1);
  directions.rightCols(1) = flattest_column(points);

  Cut best;
  for (const auto& direction : directions.colwise()) {
    Cut cut = refine_cut(points, Vector::Ones(points.rows()), covariance, limits, direction);
    if (cut.gain > best.gain) best = std::move(cut);
  }
  return best;
}

std::optional<Ellipsoid> thin_metric(const Sample& sample, const Fit& fit, RandomStream& random) {
  if (!sample.allows_dense()) return {};
  Matrix residuals = residuals_of(sample, fit);
  if (residuals.rows() <= 3 * sample.width()) return {};
  const Vector ones = Vector::Ones(residuals.rows());
  Tally tally = tally_of(residuals, ones, true);
  residuals.rowwise() -= tally.mean.transpose();
  add_to_diagonal(tally.covariance, 1e-3 * sample.scales.floors);
  const Ellipsoid spread(tally.covariance);
  const Cut best = ungaussian_cut(residuals, spread, {sample.scales.floors}, random);
  if (!(best.gain > (0.02 * ones.sum()) + static_cast<double>(sample.width()))) return {};
  const Vector axis = tally.covariance * best.direction;
  return Ellipsoid(tally.covariance - (0.995 / axis.dot(best.direction) * axis * axis.transpose()));
}

}  // namespace planted
