// Sum-of-squares tensor PCA, after Hopkins, Shi and Steurer, on the support that the beam finds.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "baseline/methods.hpp"
#include "core/parallel.hpp"
#include "planted/sos.hpp"
#include "poly/terms.hpp"
#include "spike/beam_method.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

/// Maximises direction * <block, x^p> / 2^exponent, with exact coefficients, on the unit sphere.
Problem sphere_problem(const Residual& block, int direction, int exponent) {
  const Geometry& geometry = block.geometry();
  Problem problem;
  std::vector<Polynomial> squares{-1};
  for (Index index = 0; index < geometry.shape()[0]; ++index)
    squares.push_back(pow(problem.add_variable(fmt::format("x{}", index)), 2));
  problem.constraints = {{Relation::zero, {sum(squares)}}};

  const mpq_class scale = direction * power_of(2, -exponent);
  std::vector<Term> terms;
  const Multisets multisets(geometry.shape()[0], block.order());
  Cell cell{};
  const auto indices = std::span(cell).first(block.order());
  for (Index left = multisets.count(block.order()); left > 0; --left, Multisets::advance(indices)) {
    mpq_class coefficient;
    for_each_order(indices, [&] { coefficient += block.original(cell); });
    terms.push_back({Monomial(indices.begin(), indices.end()), coefficient * scale});
  }
  problem.objective = {Goal::maximize, {collect(std::move(terms))}};
  return problem;
}

class BlockRelaxation {
 public:
  BlockRelaxation(const BaselineTask& task, std::span<const Factor> support)
      : task_(&task), block_(task.array.block(support, task.monitor)) {}

  /// The bound on direction * <block, x^p>, and the best x that the moments led to, if any.
  [[nodiscard]] Proposal solve(int direction, double tolerance) const {
    const Residual& block = block_.residual;
    // By Cauchy and Schwarz, for a solve that is stopped before it has a proof.
    const double trivial = block.largest() * std::sqrt(block.geometry().cells() + 1);
    if (trivial == 0 || task_->monitor.should_stop()) return {{}, trivial};
    const int exponent = std::ilogb(block.largest());
    // For a matrix, degree 2 already gives the eigenvalue.
    const SosResult result =
        sos(sphere_problem(block, direction, exponent), {.degree = block.order() == 2 ? 2 : 4,
                                                         .sparsity = Sparsity::dense,
                                                         .tolerance = tolerance,
                                                         .seed = task_->options.seed,
                                                         .control = inner_control()});
    // The job's own status must record a solve that ran out of time.
    (void)task_->monitor.should_stop();
    Proposal solved{
        {}, result.bound ? std::min(trivial, std::ldexp(*result.bound, exponent)) : trivial};
    if (result.best_point) solved.modes = {{{}, result.best_point->coordinates}};
    return solved;
  }

 private:
  [[nodiscard]] Control inner_control() const {
    Monitor& monitor = task_->monitor;
    return {.threads = thread_count(),
            .time_limit = std::max(task_->options.control.time_limit - monitor.seconds(), 1e-9),
            .on_progress = [&monitor](const Progress& /*progress*/) {
              return !monitor.should_stop() || !monitor.cancelled();
            }};
  }

  const BaselineTask* task_;
  PlainArray block_;
};

}  // namespace

Proposal by_sum_of_squares(const BaselineTask& task) {
  constexpr double precise = 1e-6;
  constexpr double rough = 0.1;
  const SpikeProblem& problem = task.problem;
  const Spike found =
      find_by_beam(task.array.residual, problem,
                   {.sigma = task.sigma, .effort = 1, .seed = task.options.seed}, task.monitor);
  if (task.monitor.cancelled()) task.monitor.finish_regardless();
  task.monitor.begin_stage("sum of squares");
  const BlockRelaxation relaxation(task, found.modes);
  const int direction = problem.direction_for(found.strength);
  const Proposal solved = relaxation.solve(direction, precise);
  Proposal proposal{found.modes, solved.upper_bound};
  if (!solved.modes.empty()) proposal.modes[0].weights = solved.modes[0].weights;
  if (problem.sign == 0 && problem.strength_has_sign()) {
    // A rough bound mostly shows that the other sign has less.
    auto other = relaxation.solve(-direction, rough).upper_bound;
    if (other > solved.upper_bound)
      other = std::min(other, relaxation.solve(-direction, precise).upper_bound);
    proposal.upper_bound = std::max(other, solved.upper_bound);
  }
  return proposal;
}

}  // namespace planted
