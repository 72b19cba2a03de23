#include "sos/findings.hpp"

#include <cmath>

#include "sos/pseudoexpectation.hpp"

namespace planted {
namespace {

// With larger moments, the frame is far off or the relaxation has no optimum.
constexpr double largest_sound_moment = 1e4;
// In units of the tolerance.
constexpr double sharp_gap = 5;
constexpr double attained_gap = 10;

}  // namespace

void Findings::begin_relaxation(Attempt& attempt) {
  if (!certificate_ && !estimate_) chosen_ = &attempt;
  estimate_is_current_ = false;
}

void Findings::take_points(const Attempt& attempt) {
  std::vector<Point> points = attempt.points();
  if (points.empty()) return;
  const double gain =
      points_.empty() ? INFINITY : sign() * (points_.front().value - points.front().value);
  const double tie = attempt.allowed(points.front().value);
  if (gain > tie || (gain >= -tie && points.size() >= points_.size())) points_ = std::move(points);
}

bool Findings::take(Attempt& attempt, std::optional<SosCertificate> certificate) {
  take_points(attempt);
  if (!certificate) {
    if (goal() == Goal::feasibility && attempt.pseudoexpectation()) chosen_ = &attempt;
    return false;
  }
  const auto bound =
      certificate->bound ? std::optional(certificate->bound->rounded(-sign()) + 0.0) : std::nullopt;
  if (bound && bound_ && sign() * (*bound - *bound_) < 0) return false;
  monitor_.begin_stage("checking");
  if (!verify(*certificate, problem_).accepted) return false;
  bound_ = bound;
  certificate_ = std::move(certificate);
  chosen_ = &attempt;
  return true;
}

void Findings::take_bound(Attempt& attempt, std::optional<SosCertificate> certificate) {
  const bool improves = take(attempt, std::move(certificate));
  const BoundProof& proof = attempt.proof();
  if (improves) estimate_.reset();
  // A norm is never unbounded, though moments outside it may drift.
  if (!proof.estimate ||
      (proof.largest_moment > largest_sound_moment && goal() != Goal::minimize_norm))
    return;
  const WorkingModel& model = attempt.setting().model;
  const double estimate = model.unscaled(*proof.estimate) + 0.0;
  const double slack = sharp_gap * attempt.allowed(estimate);
  const bool converged = proof.ending == SolverEnding::solved ||
                         std::abs(estimate - model.unscaled(proof.bound)) <= slack;
  // A relaxation's value lies between every bound and every point's value.
  const bool fits =
      (points_.empty() || sign() * (estimate - points_.front().value) <= 100 * slack) &&
      (!bound_ || sign() * (*bound_ - estimate) <= slack);
  if (!converged || !fits || (estimate_ && estimate_is_current_)) return;
  estimate_ = estimate;
  estimate_is_current_ = true;
  if (!certificate_ || std::abs(estimate - *bound_) <= slack) chosen_ = &attempt;
}

bool Findings::is_attained() const {
  if (points_.empty() || goal() == Goal::prove) return false;
  if (goal() == Goal::feasibility) return true;
  const double value = points_.front().value;
  return bound_ && std::abs(value - *bound_) <= attained_gap * chosen_->allowed(value);
}

bool Findings::has_counterexample() const {
  return goal() == Goal::prove && !points_.empty() &&
         points_.front().value < -attained_gap * chosen_->allowed(0);
}

std::optional<double> Findings::likely_value() const {
  return is_attained() ? std::optional(points_.front().value) : estimate_;
}

bool Findings::is_settled() const {
  return is_attained() || has_counterexample() ||
         (certificate_ && (!bound_ || goal() == Goal::prove));
}

bool Findings::is_sharp() const {
  return is_settled() || (bound_ && estimate_ && estimate_is_current_ &&
                          std::abs(*estimate_ - *bound_) <= sharp_gap * chosen_->allowed(*bound_));
}

SosResult Findings::result(const SosOptions& options) const {
  SosResult result{
      .problem = problem_, .settings = options, .certificate = certificate_, .bound = bound_};
  if (chosen_ == nullptr) return result;
  const Plan& plan = chosen_->setting().plan;
  result.settings.degree = plan.degree;
  result.settings.sparsity = plan.cliques.size() > 1 ? Sparsity::cliques : Sparsity::dense;
  result.size = chosen_->size();
  if (certificate_) result.outcome = bound_ ? Outcome::proven_bound : Outcome::proven_infeasible;
  if (result.outcome == Outcome::proven_infeasible) return result;
  if (!certificate_ && estimate_) result.outcome = Outcome::numerical_only;
  result.estimate = estimate_;
  if (is_attained()) result.minimizers = points_;
  if (!points_.empty() && (goal() != Goal::prove || has_counterexample()))
    result.best_point = points_.front();
  if (is_attained() && (!chosen_->has_every_moment() || !chosen_->pseudoexpectation())) {
    result.pseudoexpectation = expectation_over(problem_, points_, plan.degree);
  } else if (estimate_ || goal() == Goal::feasibility || goal() == Goal::prove || is_attained()) {
    result.pseudoexpectation = chosen_->pseudoexpectation();
  }
  return result;
}

}  // namespace planted
