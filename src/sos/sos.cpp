#include "planted/sos.hpp"

#include <cmath>
#include <deque>
#include <stdexcept>

#include "core/parallel.hpp"
#include "sdp/tune.hpp"
#include "sos/attempt.hpp"
#include "sos/numbers.hpp"
#include "sos/pseudoexpectation.hpp"

namespace planted {
namespace {

// With larger moments, the frame is far off or the relaxation has no optimum.
constexpr double largest_sound_moment = 1e4;
constexpr int most_recentrings = 3;
// Seconds on a nominal core, for an interior-point solve.
constexpr double work_worth_an_exact_bound = 0.05;
constexpr double work_worth_another_frame = 5;

/// Attempts a problem in one frame after another, and keeps the best of what each gives.
class Campaign {
 public:
  Campaign(SosResult& result, Monitor& monitor) : result_(result), problem_(result.problem), monitor_(monitor), options_(result.settings) {}

  void run() {
    if (goal() == Goal::feasibility) {
      decide_feasibility();
    } else if (goal() == Goal::prove) {
      prove_claim();
    } else {
      bound_objective();
    }
    if (!stopped() && !is_settled() && options_.sparsity == Sparsity::automatic && result_.size.cliques > 1 && chosen_->setting().dense_is_small()) {
      options_.sparsity = Sparsity::dense;
      return run();
    }
    complete_moments();
  }

  void report() {
    result_.first_order_steps = effort_.first_order_steps;
    result_.interior_point_steps = effort_.interior_point_steps;
    if (result_.outcome == Outcome::proven_infeasible) {
      result_.estimate.reset();
      return;
    }
    if (is_attained()) result_.minimizers = points_;
    const bool refutes_claim = !points_.empty() && points_.front().value < -10 * chosen_->allowed(0);
    if (!points_.empty() && (goal() != Goal::prove || refutes_claim)) result_.best_point = points_.front();
    if (!result_.certificate && result_.estimate) result_.outcome = Outcome::numerical_only;
    if (chosen_ == nullptr) return;
    result_.pseudoexpectation = chosen_->pseudoexpectation();
    if (is_attained() && !chosen_->has_every_moment()) result_.pseudoexpectation = expectation_over(problem_, points_, result_.settings.degree);
  }

 private:
  [[nodiscard]] Goal goal() const { return problem_.objective.goal; }
  [[nodiscard]] double sign() const { return goal() == Goal::maximize ? -1 : 1; }
  [[nodiscard]] bool stopped() { return monitor_.should_stop(); }

  /// Whether the points are as good as any can be.
  [[nodiscard]] bool is_attained() const {
    if (points_.empty() || goal() == Goal::prove) return false;
    if (goal() == Goal::feasibility) return true;
    const double value = points_.front().value;
    return result_.bound && std::abs(value - *result_.bound) <= 10 * chosen_->allowed(value);
  }

  /// Whether no relaxation could give more.
  [[nodiscard]] bool is_settled() const {
    return is_attained() || result_.outcome == Outcome::proven_infeasible || (goal() == Goal::prove && result_.certificate);
  }

  /// Whether no other frame could give more.
  [[nodiscard]] bool is_sharp() const {
    return is_settled() || (result_.bound && result_.estimate && std::abs(*result_.estimate - *result_.bound) <= 5 * chosen_->allowed(*result_.bound));
  }

  /// Null if it has been tried.
  Attempt* start(std::optional<Frame> frame) {
    const auto is_same = [&](const auto& tried) { return tried.first == options_.sparsity && tried.second == *frame; };
    if (!frame || std::ranges::any_of(tried_, is_same)) return nullptr;
    tried_.emplace_back(options_.sparsity, *frame);
    Attempt& attempt = attempts_.emplace_back(problem_, std::move(*frame), options_, monitor_, effort_);
    if (chosen_ == nullptr) choose(attempt);
    return &attempt;
  }

  void choose(Attempt& attempt) {
    chosen_ = &attempt;
    result_.size = attempt.size();
    options_.degree = result_.settings.degree = attempt.setting().plan.degree;
    result_.settings.sparsity = attempt.setting().plan.cliques.size() > 1 ? Sparsity::cliques : Sparsity::dense;
  }

  void take_points(const Attempt& attempt) {
    std::vector<Point> points = attempt.points();
    if (points.empty()) return;
    const double gain = points_.empty() ? INFINITY : sign() * (points_.front().value - points.front().value);
    const double tie = attempt.allowed(points.front().value);
    if (gain > tie || (gain >= -tie && points.size() >= points_.size())) points_ = std::move(points);
  }

  /// Nothing is reported as proved unless the checker accepts it.
  bool take_certificate(std::optional<SosCertificate> certificate, Attempt& attempt) {
    if (!certificate) return false;
    const auto& exact = certificate->bound;
    const auto bound = exact ? std::optional(exact->rounded(-static_cast<int>(sign())) + 0.0) : std::nullopt;
    if (bound && result_.bound && sign() * (*bound - *result_.bound) < 0) return false;
    monitor_.begin_stage("checking");
    const Verdict verdict = verify(*certificate, problem_);
    TRACE("verified %d %s t %.4f\n", verdict.accepted, verdict.reason.c_str(), monitor_.seconds());
    if (!verdict.accepted) return false;
    result_.outcome = bound ? Outcome::proven_bound : Outcome::proven_infeasible;
    result_.bound = bound;
    result_.certificate = std::move(certificate);
    choose(attempt);
    return true;
  }

  void bound_in(std::optional<Frame> frame) {
    Attempt* attempt = start(std::move(frame));
    if (attempt == nullptr) return;
    BoundProof& proof = attempt->bound();
    if (!proof.estimate && !stopped()) attempt->search_blindly();
    take_points(*attempt);
    const bool improves = take_certificate(std::exchange(proof.certificate, {}), *attempt);
    const bool is_sound = proof.estimate && proof.largest_moment <= largest_sound_moment;
    const bool confirmed = is_sound && *proof.estimate - proof.bound <= 5 * attempt->allowed(attempt->setting().model.unscaled(proof.bound)) / attempt->setting().model.unit.get_d();
    if (!improves && result_.certificate) return;
    if (is_sound || attempt == chosen_ || !result_.estimate) {
      choose(*attempt);
      result_.estimate.reset();
      if (is_sound && (proof.ending == Ending::solved || (improves && confirmed))) result_.estimate = attempt->setting().model.unscaled(*proof.estimate) + 0.0;
    }
  }

  void bound_objective() {
    bound_in(fitted_frame(problem_));
    const BoundProof& first = attempts_.back().proof();
    const bool doubts_feasibility = first.ending != Ending::solved || !result_.certificate;
    if (points_.empty() && doubts_feasibility && !problem_.constraints.empty() && !stopped()) {
      take_certificate(attempts_.back().refutation(), attempts_.back());
    }
    const auto goes_on = [&] { return !is_sharp() && !first.ruled_out && first.work <= work_worth_another_frame && !stopped(); };
    if (goes_on()) bound_in(aligned_frame(problem_, options_.seed));
    for (int round = 0; round < most_recentrings && !points_.empty() && goes_on(); ++round) {
      bound_in(centred_frame(problem_, points_.front().coordinates));
    }
    if (goes_on()) bound_in(plain_frame(problem_));
    if (result_.bound && goal() != Goal::minimize_norm && chosen_->proof().work <= work_worth_an_exact_bound && !stopped()) try_exact_bound();
  }

  /// A value that looks like a simple fraction usually is one, and can often be proved as such.
  void try_exact_bound() {
    const auto value = is_attained() ? points_.front().value : result_.estimate;
    const auto simple = value ? simple_fraction(*value, 1e-7 * std::max(1.0, std::abs(*value))) : std::nullopt;
    if (simple) take_certificate(chosen_->exactly(*simple), *chosen_);
  }

  void prove_claim() {
    const auto prove_in = [&](std::optional<Frame> frame) {
      Attempt* attempt = start(std::move(frame));
      if (attempt == nullptr) return false;
      if (take_certificate(attempt->exactly(0), *attempt)) return true;
      if (attempt == chosen_ || options_.sparsity == Sparsity::dense) choose(*attempt);
      if (!stopped()) attempt->search_blindly();
      take_points(*attempt);
      return stopped() || (!points_.empty() && points_.front().value < -10 * attempt->allowed(0));
    };
    // The problem's own variables give the most readable proof.
    if (prove_in(plain_frame(problem_)) || prove_in(fitted_frame(problem_)) || prove_in(aligned_frame(problem_, options_.seed))) return;
    if (!points_.empty()) prove_in(centred_frame(problem_, points_.front().coordinates));
  }

  void decide_feasibility() {
    for (const auto make_frame : {fitted_frame, plain_frame}) {
      Attempt* attempt = start(make_frame(problem_));
      if (attempt == nullptr) continue;
      choose(*attempt);
      if (take_certificate(attempt->refutation(), *attempt)) return;
      choose(*attempt);
      if (!attempt->pseudoexpectation() && !stopped()) attempt->search_blindly();
      take_points(*attempt);
      if (attempt->pseudoexpectation() || !points_.empty() || stopped()) return;
    }
  }

  void complete_moments() {
    const bool has_some = chosen_->pseudoexpectation() || goal() == Goal::feasibility;
    const bool is_cheap = options_.sparsity == Sparsity::dense || (options_.sparsity == Sparsity::automatic && chosen_->setting().dense_is_small());
    if (!has_some || !is_cheap || chosen_->has_every_moment() || is_settled() || goal() == Goal::prove || stopped()) return;
    chosen_->solve_whole();
    take_points(*chosen_);
  }

  SosResult& result_;
  const Problem& problem_;
  Monitor& monitor_;
  SosOptions options_;
  Effort effort_;
  std::deque<Attempt> attempts_;
  std::vector<std::pair<Sparsity, Frame>> tried_;
  Attempt* chosen_ = nullptr;
  std::vector<Point> points_;
};

}  // namespace

SosResult sos(const Problem& problem, const SosOptions& options) {
  validate(problem, options);
  Monitor monitor(options.control);
  SosResult result{.problem = problem, .settings = options};
  const SerialBlas serial;
  with_threads(options.control.threads, [&] {
    Campaign campaign(result, monitor);
    try {
      campaign.run();
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the status says so.
    }
    campaign.report();
  });
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted
