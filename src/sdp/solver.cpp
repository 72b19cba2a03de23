#include "sdp/solver.hpp"

#include <cmath>

#include "sdp/sparse_newton.hpp"

namespace planted {
namespace {

// In seconds on a nominal core.
constexpr double negligible_work = 0.04;
constexpr double most_interior_point_work = 90;

constexpr double finest_tolerance = 1e-10;
constexpr double loose_tolerance = 1e-5;

std::optional<double> trace_of(const Program& program, const std::optional<Dual>& dual) {
  const double trace = dual ? -program.right.dot(dual->multipliers) : 0;
  return trace > 0 ? std::optional(trace) : std::nullopt;
}

double csdp_work(const Program& program) {
  constexpr double usual_steps = 22;
  const auto unknowns = static_cast<double>(program.cost.size());
  double step = unknowns * unknowns * (5e-9 + (1e-11 * unknowns));
  for (Index block = 0; block < program.blocks.count(); ++block) {
    const int* starts = program.cells.outerIndexPtr();
    const double entries =
        starts[program.blocks.start(block + 1)] - starts[program.blocks.start(block)];
    const auto side = static_cast<double>(program.blocks.side(block));
    step += std::min(7e-10 * entries * entries,
                     unknowns * (1e-9 * entries + 1e-10 * std::pow(side, 3))) +
            (2e-9 * std::pow(side, 3));
  }
  return usual_steps * (step + (2e-9 * std::pow(program.norm.rows(), 3)));
}

/// CSDP is the more accurate on degenerate programs, so it keeps the quick ones.
bool prefers_sparse_newton(const Program& program) {
  return csdp_work(program) > 3 * std::max(sparse_newton_work(program), negligible_work);
}

}  // namespace

double interior_point_work(const Program& program) {
  return prefers_sparse_newton(program) ? sparse_newton_work(program) : csdp_work(program);
}

Solver::Solver(const Program& program, Monitor& monitor, Effort& effort, Rounder rounder)
    : program_(program),
      monitor_(monitor),
      effort_(effort),
      started_(monitor.seconds()),
      fitter_(program),
      trace_dual_(planted::trace_dual(program, fitter_)),
      splitting_(program, fitter_, trace_of(program, trace_dual_), std::move(rounder)) {
  effort_.seconds += monitor_.seconds() - started_;
}

Solution Solver::solve(const Accuracy& accuracy) {
  started_ = monitor_.seconds();
  Solution solution = choose_and_solve(accuracy);
  effort_.seconds += monitor_.seconds() - started_;
  return solution;
}

Solution Solver::choose_and_solve(const Accuracy& accuracy) {
  const double work = interior_point_work(program_);
  const double quick_work = trace_dual_ ? negligible_work / 10 : negligible_work;
  const bool is_quick =
      work <= quick_work || (prefers_sparse_newton(program_) && work <= 10 * negligible_work);
  // With a constant trace, splitting soon meets a loose tolerance.
  const bool is_easy =
      accuracy.tolerance >= loose_tolerance && trace_dual_ && !program_.minimises_norm();
  if (is_quick && !is_easy) return solve_by_interior_point(finest_tolerance);
  const bool affordable = work <= most_interior_point_work;
  Solution solution =
      solve_by_splitting(accuracy, affordable ? std::max(work, quick_work) : INFINITY);
  if (!affordable || solution.ending != SolverEnding::stalled) return solution;
  Solution second = work <= 10 * negligible_work
                        ? solve_by_interior_point(finest_tolerance)
                        : solve_by_interior_point(accuracy.tolerance / 3, &solution);
  // Until its last steps, the interior-point method is far from the optimum.
  if (second.ending != SolverEnding::stopped) return second;
  solution.ending = SolverEnding::stopped;
  return solution;
}

Solution Solver::solve_by_splitting(const Accuracy& accuracy, double budget) {
  if (!iteration_) iteration_.emplace(splitting_);
  if (!((program_.equalities * splitting_.y() - program_.right).norm() <
        1e-5 * (1 + splitting_.y().norm()))) {
    return {.ending = SolverEnding::infeasible};
  }
  Accuracy wanted = accuracy;
  if (program_.minimises_norm()) {
    // The splitting sees half the square.
    wanted.tolerance *= 2;
    wanted.floor *= wanted.floor / 2;
  }
  const Index before = iteration_->steps();
  const SolverEnding ending = iteration_->run(wanted, budget, monitor_);
  effort_.first_order_steps += iteration_->steps() - before;
  exhausted_ = ending != SolverEnding::solved;

  Solution solution{.ending = ending, .y = splitting_.y()};
  Vector gram = iteration_->dual();
  if (program_.minimises_norm()) {
    solution.direction = program_.norm * solution.y;
    const double length = std::max(solution.direction.norm(), 1e-300);
    solution.direction /= length;
    gram /= length;
  }
  return complete(std::move(solution), std::move(gram));
}

Solution Solver::solve_by_interior_point(double tolerance, const Solution* rough) {
  exhausted_ = true;
  if (prefers_sparse_newton(program_)) {
    InteriorPoint found = solve_by_sparse_newton(program_, finest_tolerance, monitor_);
    effort_.interior_point_steps += found.steps;
    return complete({.ending = found.ending, .y = std::move(found.x)}, std::move(found.gram));
  }
  const auto form = inequality_form(program_);
  if (!form) return {.ending = SolverEnding::infeasible};
  std::optional<InteriorPoint> start;
  if (rough != nullptr && !program_.minimises_norm())
    start = {rough->ending, rough->y(form->kept), rough->dual.gram};
  InteriorPoint found = solve_by_csdp(*form, tolerance, start, monitor_);
  if (start && found.ending == SolverEnding::stalled) {
    effort_.interior_point_steps += found.steps;
    found = solve_by_csdp(*form, tolerance, {}, monitor_);
  }
  effort_.interior_point_steps += found.steps;
  Solution solution{.ending = found.ending, .y = form->particular + form->kernel * found.x};
  Vector gram = found.gram.head(program_.blocks.size());
  if (program_.minimises_norm()) {
    const Matrix corner = form->blocks.matrix(found.gram, program_.blocks.count());
    solution.direction = Vector::Zero(program_.norm.rows());
    solution.direction(form->norm_rows) = -2 * corner.col(0).tail(corner.rows() - 1);
    const double length = std::max(solution.direction.norm(), 1.0);
    solution.direction /= length;
    gram /= length;
  }
  return complete(std::move(solution), std::move(gram));
}

Solution Solver::complete(Solution solution, Vector gram) const {
  const bool is_norm = program_.minimises_norm();
  solution.value = is_norm ? (program_.norm * solution.y).norm() : program_.cost.dot(solution.y);
  solution.dual = fitter_.balance(
      is_norm ? Vector(program_.norm.transpose() * solution.direction) : program_.cost,
      std::move(gram));
  return solution;
}

}  // namespace planted
