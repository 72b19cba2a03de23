#pragma once

#include "sdp/moment_splitting.hpp"

namespace planted {

struct Solution {
  SolverEnding ending = SolverEnding::stalled;
  Vector y = {};
  double value = 0;       ///< The cost of y, which is only nearly feasible: never a bound.
  Vector direction = {};  ///< For a norm: at most 1 long. The dual balances norm' direction.
  Dual dual = {};         ///< Balanced, but only nearly positive semidefinite.
};

/// What a job's solves have taken.
struct Effort {
  Index first_order_steps = 0;
  Index interior_point_steps = 0;
  double seconds = 0;  ///< In solvers, their set-up included.
};

/// Seconds that the interior-point method would take on a nominal core.
double interior_point_work(const Program& program);

/// Solves by splitting, or by the interior-point method where that is as quick or the splitting
/// stalls.
class Solver {
 public:
  /// The program, the monitor and the effort outlive this.
  Solver(const Program& program, Monitor& monitor, Effort& effort, Rounder rounder = {});

  /// A later call goes on from where the last one ended.
  Solution solve(const Accuracy& accuracy);

  /// Whether a later call can do better.
  [[nodiscard]] bool can_improve() const { return !exhausted_; }
  [[nodiscard]] const std::optional<Dual>& trace_dual() const { return trace_dual_; }

 private:
  Solution choose_and_solve(const Accuracy& accuracy);
  Solution solve_by_splitting(const Accuracy& accuracy, double budget);
  Solution solve_by_interior_point(double tolerance, const Solution* rough = nullptr);
  [[nodiscard]] Solution complete(Solution solution, Vector gram) const;

  const Program& program_;
  Monitor& monitor_;
  Effort& effort_;
  double started_;
  LeastSquares fitter_;
  std::optional<Dual> trace_dual_;
  MomentSplitting splitting_;
  std::optional<DouglasRachford> iteration_;
  bool exhausted_ = false;
};

}  // namespace planted
