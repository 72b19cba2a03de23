#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/literal_program.hpp"
#include "cluster/sos_rounding.hpp"
#include "core/counting.hpp"
#include "core/require.hpp"
#include "core/rows.hpp"
#include "sdp/solver.hpp"

namespace planted {
namespace {

/// The point itself counts as one.
std::vector<Index> neighbourhood_of(const Matrix& squares, Index point, Index size) {
  std::vector<Index> order = indices_between(0, squares.rows());
  std::ranges::stable_sort(order, {}, [&](Index row) { return squares(row, point); });
  order.resize(size);
  return order;
}

/// Of a measure of each point's neighbourhood, the value that this many are below.
template <class Measure>
double ranked_neighbourhood(const Matrix& squares, Index size, Index rank, const Measure& measure) {
  std::vector<double> values(squares.rows());
  for (Index point = 0; point < squares.rows(); ++point)
    values[point] = measure(neighbourhood_of(squares, point, size));
  std::ranges::sort(values);
  return values[std::min(rank, squares.rows() - 1)];
}

/// The others could take next to no weight, but a slightly negative one would buy much slack.
std::vector<Index> points_with_company(const Matrix& squares, Index size, Index dimension) {
  std::vector<Index> kept;
  for (Index point = 0; point < squares.rows(); ++point) {
    if (2 * (squares.col(point).array() <= 32.0 * dimension).count() >= size) kept.push_back(point);
  }
  return kept;
}

/// Leaves out the rows and the labels.
SosRounding solve_literal(const Matrix& squares, Index size, const SosTask& task,
                          Monitor& monitor) {
  const Index count = squares.rows();
  const TensorMisfit misfit(squares, task.points.cols(), size, task.moment);
  // This passes over half a cluster's neighbourhoods, so that every cluster has a set that fits.
  const double needed =
      ranked_neighbourhood(squares, size, (task.k * size) - (size / 2) - 1, misfit);
  SosRounding rounding{.rows = {},
                       .labels = {},
                       .comembership = Matrix::Ones(count, count),
                       .size = static_cast<double>(size),
                       .bound = std::max(misfit.expected(), sos_slack * needed),
                       .steps = 0,
                       .converged = true};
  if (size == count) return rounding;
  const Program program = misfit.program(rounding.bound);
  Effort effort;
  const Solution solution = Solver(program, monitor, effort).solve({.tolerance = 1e-2, .floor = 0});
  if (solution.y.size() > 0)
    rounding.comembership = size * unpack(program.norm * solution.y, count);
  rounding.steps = effort.first_order_steps + effort.interior_point_steps;
  rounding.converged = solution.ending == SolverEnding::solved;
  return rounding;
}

}  // namespace

void check_literal_size(Index points, int moment) {
  const Index most = moment == 2 ? 24 : 12;
  require(points <= most,
          "the literal program for {} points at moment {} needs a matrix of side {:.6g}; it takes "
          "at most {} points (side {:.0f}). Use --method sos",
          points, moment, std::exp(log_binomial(points, moment)), most,
          std::exp(log_binomial(most, moment)));
}

SosRounding round_literal(const SosTask& task, Monitor& monitor) {
  const Index count = task.points.rows();
  check_literal_size(count, task.moment);
  check_sos_task(task);
  const Index size = std::max<Index>((count - std::ranges::count(task.pilot, -1)) / task.k, 1);
  // Centred, as the rounding averages the points, and scaled so that their squares stay in range.
  Matrix points = task.points.rowwise() -
                  task.points.row(std::ranges::max_element(task.pilot) - task.pilot.begin());
  points /= std::max(points.lpNorm<Eigen::Infinity>(), 1e-300);
  const Matrix squares = pair_squares(points);
  const double variance =
      std::max(1e-200, ranked_neighbourhood(squares, size, task.k * size / 2, [&](const auto& set) {
                 return squares(set, set).mean() / (2 * points.cols());
               }));
  const std::vector<Index> kept = points_with_company(squares / variance, size, points.cols());
  SosRounding rounding = solve_literal(squares(kept, kept) / variance,
                                       std::min(size, std::ssize(kept)), task, monitor);
  const Matrix solved = std::exchange(rounding.comembership, Matrix::Zero(count, count));
  rounding.comembership(kept, kept) = solved;
  rounding.rows = indices_between(0, count);
  rounding.labels = round_comembership(rounding.comembership, points, task.k, task.seed);
  // So few points give the noise's scale only to within a factor of 2.
  unlabel_strays(points / (2 * std::sqrt(variance)), rounding.labels, task.k);
  return rounding;
}

}  // namespace planted
