#include "planted/sos.hpp"

#include <algorithm>
#include <deque>

#include "core/parallel.hpp"
#include "sos/aligned_frame.hpp"
#include "sos/direction.hpp"
#include "sos/findings.hpp"
#include "sos/numbers.hpp"

namespace planted {
namespace {

constexpr int most_recentrings = 3;
constexpr int most_degree_rises = 4;
constexpr std::size_t most_multiplied_constraints = 24;
// Seconds on a nominal core, for an interior-point solve.
constexpr double work_worth_an_exact_bound = 0.03;
constexpr double work_worth_another_frame = 5;

/// Attempts a problem in one frame and relaxation after another, until nothing more is to be had.
class Campaign {
 public:
  Campaign(const Problem& problem, SosOptions options, Monitor& monitor, Effort& effort)
      : problem_(problem),
        options_(std::move(options)),
        monitor_(monitor),
        effort_(effort),
        findings_(problem, monitor) {}

  void run() {
    const bool may_rise = options_.degree == 0 && goal() == Goal::prove;
    try_frames();
    if (goes_on() && options_.sparsity == Sparsity::automatic &&
        setting().plan.cliques.size() > 1 && setting().dense_is_small()) {
      options_.sparsity = Sparsity::dense;
      try_frames();
    }
    try_products();
    for (int rises = 0; may_rise && rises < most_degree_rises && goes_on() &&
                        setting().dense_is_small(options_.degree + 2);
         ++rises) {
      options_.degree += 2;
      try_frames();
      try_products();
    }
    complete_moments();
  }

  [[nodiscard]] SosResult result() const {
    SosResult result = findings_.result(options_);
    result.optimize_seconds = effort_.seconds;
    result.first_order_steps = effort_.first_order_steps;
    result.interior_point_steps = effort_.interior_point_steps;
    return result;
  }

 private:
  [[nodiscard]] Goal goal() const { return problem_.objective.goal; }
  [[nodiscard]] const Setting& setting() const { return findings_.chosen().setting(); }
  [[nodiscard]] bool goes_on() { return !findings_.is_settled() && !monitor_.should_stop(); }

  /// Null if there is no frame, or it has been tried.
  Attempt* start(std::optional<Frame> frame) {
    if (!frame || std::ranges::find(frames_, *frame) != frames_.end()) return nullptr;
    frames_.push_back(*frame);
    Attempt& attempt = attempts_.emplace_back(problem_, std::move(*frame), options_, multiplies_,
                                              monitor_, effort_);
    options_.degree = attempt.setting().plan.degree;
    if (frames_.size() == 1) findings_.begin_relaxation(attempt);
    return &attempt;
  }

  void try_frames() {
    frames_.clear();
    if (goal() == Goal::feasibility) return decide_feasibility();
    goal() == Goal::prove ? prove_claim() : bound_objective();
  }

  /// Products of two inequalities are as valid as they are, and may reach where they do not.
  void try_products() {
    const auto count = static_cast<std::size_t>(
        std::ranges::count(problem_.constraints, Relation::nonnegative, &Constraint::relation));
    if (goal() == Goal::feasibility || findings_.bound() || count < 2 ||
        count > most_multiplied_constraints || !goes_on() || !setting().dense_is_small())
      return;
    multiplies_ = true;
    try_frames();
    multiplies_ = false;
  }

  void bound_in(std::optional<Frame> frame) {
    if (Attempt* attempt = start(std::move(frame))) bound_by(*attempt, true);
  }

  void bound_by(Attempt& attempt, bool patient) {
    auto certificate = attempt.bound(patient);
    if (!attempt.proof().estimate && goes_on()) attempt.search_blindly();
    findings_.take_bound(attempt, std::move(certificate));
  }

  void bound_objective() {
    Attempt& first = *start(fitted_frame(problem_));
    bound_by(first, problem_.constraints.empty());
    const bool doubts_feasibility =
        first.proof().ending != SolverEnding::solved || !findings_.bound();
    if (findings_.points().empty() && doubts_feasibility && !problem_.constraints.empty() &&
        goes_on()) {
      findings_.take(first, first.refutation());
    }
    if (first.proof().ending == SolverEnding::infeasible && goes_on()) bound_by(first, true);
    if (goal() == Goal::minimize_norm) return sharpen_norm(first);
    const auto is_worthwhile = [&] {
      return goes_on() && !findings_.is_sharp() && !first.proof().ruled_out &&
             first.proof().work <= work_worth_another_frame;
    };
    if (is_worthwhile()) bound_in(aligned_frame(problem_, options_.seed));
    if (is_worthwhile()) bound_in(flat_frame(problem_));
    for (int round = 0; round < most_recentrings && !findings_.points().empty() && is_worthwhile();
         ++round) {
      bound_in(centred_frame(problem_, findings_.points().front().coordinates));
    }
    if (is_worthwhile()) bound_in(plain_frame(problem_));
    try_exact_bound();
  }

  /// The linear problem in the norm's direction has every remedy that a norm lacks.
  void sharpen_norm(Attempt& attempt) {
    const Vector& direction = attempt.proof().direction;
    if (goes_on() && !findings_.is_sharp() && direction.size() > 0 && direction.allFinite()) {
      const Setting flat(problem_, flat_frame(problem_).value_or(attempt.setting().model.frame),
                         options_);
      const std::vector<Rational> exact = provable_direction(flat, direction, monitor_);
      Problem linear = problem_;
      linear.objective = {Goal::minimize, {combination(problem_.objective.polynomials, exact)}};
      Campaign inner(linear, options_, monitor_, effort_);
      inner.run();
      if (auto certificate = inner.result().certificate) {
        certificate->problem = problem_;
        if (certificate->bound) certificate->direction = exact;
        findings_.take(attempt, std::move(certificate));
      }
    }
    if (findings_.is_settled()) return;
    // No norm is below zero.
    findings_.take(attempt,
                   SosCertificate{problem_, Rational(),
                                  std::vector<Rational>(problem_.objective.polynomials.size())});
  }

  /// A value that looks like a simple fraction usually is one, and can often be proved as such.
  void try_exact_bound() {
    Attempt& chosen = findings_.chosen();
    const auto value = findings_.likely_value();
    if (!value || !findings_.bound() || chosen.proof().work > work_worth_an_exact_bound ||
        monitor_.should_stop())
      return;
    if (const auto simple = simple_fraction(*value, 1e-7 * std::max(1.0, std::abs(*value))))
      findings_.take(chosen, chosen.exactly(*simple));
  }

  void prove_in(std::optional<Frame> frame) {
    Attempt* attempt = start(std::move(frame));
    if (attempt == nullptr) return;
    auto certificate = attempt->exactly(0);
    if (!certificate && goes_on()) attempt->search_blindly();
    findings_.take(*attempt, std::move(certificate));
  }

  void prove_claim() {
    // The problem's own variables give the most readable proof.
    prove_in(plain_frame(problem_));
    if (goes_on()) prove_in(fitted_frame(problem_));
    if (goes_on()) prove_in(aligned_frame(problem_, options_.seed));
    if (goes_on()) prove_in(flat_frame(problem_));
    if (goes_on() && !findings_.points().empty() && setting().dense_is_small())
      prove_in(centred_frame(problem_, findings_.points().front().coordinates));
  }

  void decide_feasibility() {
    for (const auto make_frame : {fitted_frame, plain_frame}) {
      Attempt* attempt = start(make_frame(problem_));
      if (attempt == nullptr) continue;
      auto certificate = attempt->refutation();
      if (!certificate && !attempt->pseudoexpectation() && goes_on()) attempt->search_blindly();
      findings_.take(*attempt, std::move(certificate));
      if (!goes_on() || (attempt->pseudoexpectation() && !setting().dense_is_small())) return;
    }
  }

  void complete_moments() {
    Attempt& chosen = findings_.chosen();
    const bool has_some = findings_.likely_value() || goal() == Goal::feasibility;
    const bool is_cheap = options_.sparsity == Sparsity::dense ||
                          (options_.sparsity == Sparsity::automatic && setting().dense_is_small());
    if (!has_some || !is_cheap || chosen.has_every_moment() || !goes_on()) return;
    chosen.solve_whole();
    findings_.take(chosen, {});
  }

  const Problem& problem_;
  SosOptions options_;
  Monitor& monitor_;
  Effort& effort_;
  bool multiplies_ = false;
  std::deque<Attempt> attempts_;
  std::vector<Frame> frames_;  ///< Tried for the present relaxation.
  Findings findings_;
};

}  // namespace

SosResult sos(const Problem& problem, const SosOptions& options) {
  validate(problem, options);
  Monitor monitor(options.control);
  Effort effort;
  Campaign campaign(problem, options, monitor, effort);
  const SerialBlas serial;
  try {
    with_threads(options.control.threads, [&] { campaign.run(); });
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the status says so.
  }
  SosResult result = campaign.result();
  result.settings.control.on_progress = {};
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted
