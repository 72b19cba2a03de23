// Sum-of-squares tensor PCA, after Hopkins, Shi and Steurer, on the support that the beam finds.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "baseline/methods.hpp"
#include "core/parallel.hpp"
#include "planted/sos.hpp"
#include "poly/terms.hpp"
#include "spike/beam_method.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

/// Maximises the form on the unit sphere.
Problem sphere_problem(Polynomial form, Index variables) {
  Problem problem;
  std::vector<Polynomial> squares{-1};
  for (Index index = 0; index < variables; ++index)
    squares.push_back(pow(problem.add_variable(fmt::format("x{}", index)), 2));
  problem.constraints = {{Relation::zero, {sum(squares)}}};
  problem.objective = {Goal::maximize, {std::move(form)}};
  return problem;
}

/// The form <block, x^p>, with exact coefficients.
class BlockForm {
 public:
  BlockForm(const BaselineTask& task, const Residual& block)
      : task_(&task), exponent_(block.largest() > 0 ? std::ilogb(block.largest()) : 0) {
    const mpq_class scale = power_of(2, -exponent_);
    const Multisets multisets(task.problem.k[0], block.order());
    std::vector<Term> terms(multisets.count(block.order()));
    Cell cell{};
    const auto indices = std::span(cell).first(block.order());
    double squares = 0;
    for (Term& term : terms) {
      term.monomial.assign(indices.begin(), indices.end());
      for_each_order(indices, [&] { term.coefficient += block.original(cell); });
      term.coefficient *= scale;
      squares += std::pow(term.coefficient.get_d(), 2) / static_cast<double>(orderings(indices));
      Multisets::advance(indices);
    }
    scaled_ = collect(std::move(terms));
    norm_ = std::ldexp(std::sqrt(squares) * (1 + 1e-9), exponent_);
  }

  /// Of the symmetrised block, rounded up. By Cauchy and Schwarz, it bounds the form.
  [[nodiscard]] double norm() const { return norm_; }

  /// The bound on direction * form, and the best x that the moments led to, if any.
  [[nodiscard]] Proposal maximise(int direction, double tolerance) const {
    Proposal solved{{}, norm_};
    if (norm_ == 0 || task_->monitor.should_stop()) return solved;
    // For a matrix, degree 2 already gives the eigenvalue.
    const SosResult result = sos(sphere_problem(direction * scaled_, task_->problem.k[0]),
                                 {.degree = task_->problem.order == 2 ? 2 : 4,
                                  .sparsity = Sparsity::dense,
                                  .tolerance = tolerance,
                                  .seed = task_->options.seed,
                                  .control = inner_control()});
    // The job's own status must record a solve that ran out of time.
    if (result.status != Status::done) (void)task_->monitor.should_stop();
    if (result.bound) solved.upper_bound = std::min(norm_, std::ldexp(*result.bound, exponent_));
    if (result.best_point) solved.modes = {{{}, result.best_point->coordinates}};
    return solved;
  }

 private:
  [[nodiscard]] Control inner_control() const {
    Monitor& monitor = task_->monitor;
    return {.threads = thread_count(),
            .time_limit = std::max(task_->options.control.time_limit - monitor.seconds(), 1e-9),
            .on_progress = [&monitor](const Progress& /*progress*/) {
              // A solve that is out of time still proves a bound, so only cancelling stops it.
              return !monitor.should_stop() || !monitor.cancelled();
            }};
  }

  const BaselineTask* task_;
  int exponent_;
  Polynomial scaled_;  ///< Over 2^exponent.
  double norm_ = 0;
};

}  // namespace

Proposal by_sum_of_squares(const BaselineTask& task) {
  constexpr double precise = 1e-5;
  constexpr double rough = 0.1;
  const SpikeProblem& problem = task.problem;
  const Spike found =
      find_by_beam(task.array.residual, problem,
                   {.sigma = task.sigma, .effort = 1, .seed = task.options.seed}, task.monitor);
  if (task.monitor.cancelled()) task.monitor.finish_regardless();
  task.monitor.begin_stage("sum of squares");
  const BlockForm form(task, task.array.block(found.modes, task.monitor).residual);
  const int direction = problem.direction_for(found.strength);
  const Proposal solved = form.maximise(direction, precise);
  Proposal proposal{found.modes, solved.upper_bound};
  if (!solved.modes.empty()) proposal.modes[0].weights = solved.modes[0].weights;
  // The other sign can only draw on what the spike leaves, which is shorter than a spike that holds
  // over half of the sum of squares.
  const bool dominant = std::abs(found.strength) > 0.71 * form.norm();
  if (problem.sign == 0 && problem.strength_has_sign() && !dominant) {
    auto other = form.maximise(-direction, rough).upper_bound;
    if (other > solved.upper_bound)
      other = std::min(other, form.maximise(-direction, precise).upper_bound);
    proposal.upper_bound = std::max(other, solved.upper_bound);
  }
  return proposal;
}

}  // namespace planted
