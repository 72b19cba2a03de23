#include "sdp/sparse_relaxation.hpp"

#include <utility>

#include "sdp/kernels.hpp"

namespace planted {

SparseSplitting::SparseSplitting(const Matrix& cost, Index k)
    : side_(cost.rows()),
      k_(static_cast<double>(k)),
      cone_(Blocks(side_), 1),
      cost_(pack(cost)),
      weights_(pack(Matrix::Ones(side_, side_))),
      diagonal_(side_) {}

std::pair<Vector, Vector> SparseSplitting::start() {
  return {Blocks(side_).identity() / side_, cost_};
}

void SparseSplitting::project(const Vector& state, Vector& projected, bool exactly) {
  cone_.project(state, projected, exactly);
}

// The sum of what is left is convex and piecewise linear, so Newton's method ends after a few
// steps.
double SparseSplitting::shrinkage_for(const Vector& matrix, double guess) {
  magnitudes_ = matrix.cwiseAbs() * (1 / std::numbers::sqrt2);
  for (Index row = 0; row < side_; ++row) {
    diagonal_[row] = std::abs(matrix[packed_place(row, row)]);
    magnitudes_[packed_place(row, row)] = 0;
  }
  double level = guess;
  for (int round = 0; round < 100; ++round) {
    const Tail below = tail_above(magnitudes_.data(), magnitudes_.size(), level);
    const Tail on = tail_above(diagonal_.data(), side_, level);
    const double count = (2 * below.count) + on.count;
    const double next = count > 0 ? std::max(0.0, ((2 * below.sum) + on.sum - k_) / count) : 0;
    if (std::abs(next - std::exchange(level, next)) <= 1e-12 * next && count > 0) break;
  }
  return level;
}

void SparseSplitting::fit(Vector& matrix, double penalty) {
  matrix -= cost_ * (1 / penalty);
  const double level = shrinkage_for(matrix, multiplier_ / penalty);
  multiplier_ = penalty * level;
  matrix -= matrix.cwiseMin(level * weights_).cwiseMax(-level * weights_);
  value_ = cost_.dot(matrix);
}

// <cost, X> = <dual, X> - <dual - cost, X>. The trace bounds the first term, and the ball the
// second.
double SparseSplitting::bound(const Vector& dual) const {
  const double furthest = (dual - cost_).cwiseQuotient(weights_).lpNorm<Eigen::Infinity>();
  // LAPACK's eigenvalues are those of a matrix within a modest multiple of epsilon * norm.
  const double rounding = 16 * std::numeric_limits<double>::epsilon() * static_cast<double>(side_) *
                          (dual.norm() + cost_.norm() + furthest);
  return Blocks(side_).least_eigenvalue(dual) - (k_ * furthest) - rounding;
}

SparseRelaxation::SparseRelaxation(const Matrix& symmetric, Index k, double tolerance)
    : splitting_(-symmetric, k),
      // The dual is about as long as S, and a solution of low rank somewhat shorter than 1.
      iteration_(splitting_, 2 * std::max(symmetric.norm(), 1e-9)),
      tolerance_(tolerance),
      // No entry of X counts for more than the largest of S.
      bound_(static_cast<double>(k) * symmetric.lpNorm<Eigen::Infinity>() * (1 + 1e-14)) {}

void SparseRelaxation::advance(Index steps, Monitor& monitor) {
  if (ended_) return;
  const SolverEnding ending = iteration_.run(
      {.tolerance = tolerance_, .floor = 0.01, .most_steps = steps}, INFINITY, monitor);
  ended_ = ending != SolverEnding::stalled || iteration_.steps() < steps;
  // The minimum ignores a NaN.
  bound_ = std::min(bound_, -splitting_.bound(iteration_.dual()));
}

void SparseRelaxation::solve(Monitor& monitor, double low_enough) {
  constexpr Index most_steps = 5000;
  while (!ended_ && bound_ > low_enough && iteration_.steps() < most_steps)
    advance(std::min(most_steps, (2 * iteration_.steps()) + 1), monitor);
}

Matrix SparseRelaxation::solution() const {
  return unpack(iteration_.projected(), splitting_.side());
}

}  // namespace planted
