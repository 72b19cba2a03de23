#include "sos/attempt.hpp"

#include <algorithm>

#include "sos/pseudoexpectation.hpp"

namespace planted {

Attempt::Attempt(const Problem& problem, Frame frame, const SosOptions& options, bool multiplies,
                 Monitor& monitor, Effort& effort)
    : setting_(problem, std::move(frame), options, multiplies),
      search_(setting_.model, setting_.symmetry, setting_.plan, options.seed),
      workshop_{monitor,
                effort,
                {.tolerance = options.tolerance, .floor = setting_.model.floor()},
                [this](const Relaxation& relaxation) { measure(relaxation); },
                [this](const NumericForm& form, const Vector& y) { meet(form, y); },
                [this](const NumericForm& form, const Vector& y) { return round(form, y); }} {}

Relaxation Attempt::relax(const Plan& plan) {
  workshop_.monitor.begin_stage("building");
  return {setting_.model, setting_.symmetry, plan, workshop_.monitor};
}

void Attempt::measure(const Relaxation& relaxation) {
  if (size_.cliques > 0) return;
  size_ = {std::ssize(setting_.plan.cliques), std::ssize(relaxation.blocks()), 0,
           std::ssize(relaxation.moments())};
  for (const Block& block : relaxation.blocks())
    size_.largest_block = std::max<Index>(size_.largest_block, block.side());
}

void Attempt::meet(const NumericForm& form, const Vector& y) {
  if (setting_.model.goal() != Goal::minimize_norm)
    search_.explore(moments_in(form, setting_.symmetry, y), workshop_.monitor);
  const bool complete = form.relaxation().complete();
  if (!keeps_moments_ || (pseudoexpectation_ && !complete)) return;
  pseudoexpectation_ = pseudoexpectation_of(form, setting_.symmetry, y, setting_.plan.degree);
  has_every_moment_ = complete;
}

std::optional<Vector> Attempt::round(const NumericForm& form, const Vector& y) {
  search_.glance(moments_in(form, setting_.symmetry, y));
  if (search_.best().empty()) return {};
  // The solver heads for the middle of the optimal face.
  Vector total = Vector::Zero(y.size());
  for (const LocalMinimum& tied : search_.best()) total += unknowns_at(form, tied.point);
  return total / static_cast<double>(search_.best().size());
}

std::optional<SosCertificate> Attempt::bound(bool patient) {
  workshop_.accuracy.heeds_suspicion = !patient;
  keeps_moments_ = true;
  proof_ = prove_bound(relax(setting_.plan), workshop_);
  return std::exchange(proof_.certificate, {});
}

std::optional<SosCertificate> Attempt::exactly(const mpq_class& own_bound) {
  const WorkingModel& model = setting_.model;
  keeps_moments_ = model.goal() == Goal::prove;
  return prove_exactly(relax(setting_.plan),
                       (model.goal() == Goal::maximize ? -1 : 1) * own_bound / model.unit,
                       workshop_);
}

std::optional<SosCertificate> Attempt::refutation() {
  keeps_moments_ = setting_.model.goal() == Goal::feasibility;
  return refute(relax(setting_.plan), workshop_);
}

void Attempt::solve_whole() {
  const Relaxation relaxation = relax({setting_.plan.degree, one_clique(setting_.model), true});
  const NumericForm form(relaxation, workshop_.monitor);
  if (!form.reaches_objective()) return;
  const Program program = form.bound_program();
  workshop_.monitor.begin_stage("solving");
  const Solution solution =
      Solver(program, workshop_.monitor, workshop_.effort).solve(workshop_.accuracy);
  keeps_moments_ = true;
  // Where the optimum is not attained, a solve stalls close to it.
  const bool is_close = proof_.estimate && std::abs(solution.value - *proof_.estimate) <=
                                               100 * workshop_.accuracy.allowed(solution.value);
  if (solution.ending == SolverEnding::solved ||
      (solution.ending == SolverEnding::stalled && is_close))
    meet(form, solution.y);
}

void Attempt::search_blindly() {
  if (setting_.model.goal() == Goal::minimize_norm) return;
  search_.explore([](const Monomial& /*monomial*/) { return std::nullopt; }, workshop_.monitor);
}

double Attempt::allowed(double own_value) const {
  const double unit = setting_.model.unit.get_d();
  return unit * workshop_.accuracy.allowed(own_value / unit);
}

}  // namespace planted
