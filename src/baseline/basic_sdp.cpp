// The relaxation of d'Aspremont, El Ghaoui, Jordan and Lanckriet, and its rounding.
#include <algorithm>
#include <cmath>
#include <deque>

#include "baseline/leading_vectors.hpp"
#include "baseline/methods.hpp"
#include "sdp/sparse_relaxation.hpp"
#include "spike/largest_entries.hpp"

namespace planted {
namespace {

/// Sym(Y) over 2^exponent.
Matrix scaled_symmetric_part(const Residual& array, int exponent) {
  const Index side = array.geometry().shape()[0];
  const Matrix halves = Matrix::NullaryExpr(side, side, [&](Index row, Index column) {
    return std::ldexp(array.original({column, row}), -exponent - 1);
  });
  return halves + halves.transpose();
}

}  // namespace

Proposal by_basic_sdp(const BaselineTask& task) {
  constexpr double tolerance = 1e-4;
  constexpr Index trial_steps = 10;
  const Index k = task.problem.k[0];
  const int exponent = std::ilogb(task.array.residual.largest());
  const Matrix matrix = scaled_symmetric_part(task.array.residual, exponent);
  std::deque<SparseRelaxation> relaxations;
  std::vector<SparseRelaxation*> by_promise;
  for (const int direction : task.problem.directions()) {
    by_promise.push_back(&relaxations.emplace_back(direction * matrix, k, tolerance));
    by_promise.back()->advance(trial_steps, task.monitor);
  }
  // The sign that loses is mostly noise, on which a solve is slow, but it need only be shown to
  // lose.
  std::ranges::stable_sort(by_promise, std::greater(), &SparseRelaxation::bound);
  SparseRelaxation* winner = by_promise.front();
  SparseRelaxation* const rival = by_promise.back();
  winner->solve(task.monitor);
  if (rival != winner) rival->solve(task.monitor, winner->bound());
  const double bound = std::max(winner->bound(), rival->bound());
  if (rival->bound() > winner->bound() && !task.monitor.should_stop()) winner = rival;

  const Matrix solution = winner->solution();
  const auto multiply = [&](std::span<const double> vector) {
    const Vector image = solution * Vector::Map(vector.data(), solution.rows());
    return std::vector(image.begin(), image.end());
  };
  if (task.monitor.cancelled()) task.monitor.finish_regardless();
  return {{largest_entries(highest_eigenvector({solution.rows(), multiply}, task.monitor), k)},
          std::ldexp(bound, exponent)};
}

}  // namespace planted
