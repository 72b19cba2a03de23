#include "sdp/kmeans_relaxation.hpp"

#include "core/require.hpp"

namespace planted {
namespace {

/// Writes P matrix P + offset 1 1' / side, where P subtracts the mean.
void centre(const Vector& packed, Index side, double offset, Vector& centred) {
  const Vector means = packed_product(packed, Vector::Ones(side)) / side;
  const Vector shifts = means.array() - ((means.mean() + (offset / side)) / 2);
  centred.resize(packed.size());
  for (Index row = 0; row < side; ++row) {
    const auto line = Eigen::seqN(packed_size(row), row);
    centred(line) =
        packed(line).array() - (std::numbers::sqrt2 * (shifts.head(row).array() + shifts[row]));
    centred[packed_place(row, row)] = packed[packed_place(row, row)] - (2 * shifts[row]);
  }
}

}  // namespace

Vector half_squared_distances(const Matrix& points, double unit) {
  const Matrix columns = points.transpose();
  Vector distances(packed_size(points.rows()));
  for_each_cell(points.rows(), [&](Index row, Index column, Index place) {
    distances[place] = packed_weight(row, column) *
                       ((columns.col(row) - columns.col(column)) / unit).squaredNorm() / 2;
  });
  return distances;
}

KmeansSplitting::KmeansSplitting(Index side, Index k, const Vector& cost, double stiffness,
                                 Vector limited)
    : side_(side),
      k_(k),
      stiffness_(stiffness),
      cone_(Blocks(side_), k - 1),
      uniform_(pack(Matrix::Constant(side_, side_, 1.0 / side_))),
      unit_(std::max(std::abs(cost.dot(uniform_)), std::numeric_limits<double>::min())),
      cost_(cost / unit_),
      limited_(std::move(limited)) {}

std::pair<Vector, Vector> KmeansSplitting::start() {
  Vector gradient;
  // A limit that binds has a multiplier of a few units, and starting there keeps the rank low.
  centre(limited_.size() == 0 ? cost_ : cost_ + (3 * limited_), side_, 0, gradient);
  return {uniform_, stiffness_ * gradient};
}

void KmeansSplitting::project(const Vector& state, Vector& projected, bool exactly) {
  // No eigenvalue is below minus the norm, so this puts the constant vector out of the cone's
  // reach.
  centre(state, side_, -state.norm() - k_, centred_);
  cone_.project(centred_, projected, exactly);
  projected += uniform_;
}

void KmeansSplitting::fit(Vector& matrix, double penalty) {
  matrix -= cost_ * (1 / penalty);
  if (limited_.size() > 0) {
    multiplier_ = penalty * step_to_limit(matrix, multiplier_ / penalty);
    matrix -= limited_ * (multiplier_ / penalty);
  }
  matrix = matrix.cwiseMax(0);
  value_ = cost_.dot(matrix);
}

/// The least t >= 0 with <L, max(matrix - t L, 0)> <= 1. The left side is convex and piecewise
/// linear, so Newton's method ends after a few steps.
double KmeansSplitting::step_to_limit(const Vector& matrix, double step) const {
  for (int round = 0; round < 50; ++round) {
    const auto left = matrix.array() - (step * limited_.array());
    const double excess = (limited_.array() * left.max(0)).sum() - 1;
    if (std::abs(excess) < 1e-7 || (excess < 0 && step == 0)) break;
    const double slope = ((left > 0).cast<double>() * limited_.array().square()).sum();
    step = slope > 0 ? std::max(0.0, step + (excess / slope)) : 0;
  }
  return step;
}

Vector KmeansSplitting::below_cost(const Vector& dual) const {
  if (limited_.size() == 0) return dual.cwiseMin(cost_);
  return dual.cwiseMin(cost_ + (multiplier_ * limited_));
}

Matrix KmeansSplitting::on_centred(const Vector& packed) const {
  Vector centred;
  centre(packed, side_, packed.norm(), centred);
  return unpack(centred, side_);
}

double KmeansSplitting::bound(const Vector& dual) const {
  const Vector below = below_cost(dual);
  return below.dot(uniform_) + eigenvalues(on_centred(below)).tail(k_ - 1).sum() - multiplier_;
}

KmeansDual KmeansSplitting::complete(const Vector& dual) const {
  const Vector below = unit_ * below_cost(dual);
  const auto [values, vectors] = eigenpairs(on_centred(below));
  const double level = values[side_ - k_ + 1];
  const Vector means = packed_product(below, Vector::Ones(side_)) / side_;
  const Vector lifts = (level - values.tail(k_ - 2).array()).sqrt();
  return {.bound = means.sum() + values.tail(k_ - 1).sum() - (unit_ * multiplier_),
          .limit = unit_ * multiplier_,
          .matrix = unpack(below, side_),
          .rows = (2 * means.array()) - means.mean() - (level / side_),
          .factor = vectors.rightCols(k_ - 2) * lifts.asDiagonal()};
}

KmeansRelaxation relax_kmeans(const Matrix& points, Index k, double tolerance, Monitor& monitor) {
  require(k >= 2 && k <= points.rows(), "k is {}; it must be from 2 to the {} points", k,
          points.rows());
  const SerialBlas serial;
  KmeansSplitting splitting(points.rows(), k, half_squared_distances(points));
  DouglasRachford iteration(splitting);
  const SolverEnding ending =
      iteration.run({.tolerance = tolerance, .floor = 1e-6}, INFINITY, monitor);
  return {ending, unpack(iteration.projected(), points.rows()),
          splitting.unit() * splitting.value(),
          splitting.unit() * splitting.bound(iteration.dual()), iteration.steps()};
}

}  // namespace planted
