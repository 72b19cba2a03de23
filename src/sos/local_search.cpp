#include "sos/local_search.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "planted/tensor.hpp"
#include "sos/ranges.hpp"

namespace planted {
namespace {

constexpr double real_tolerance = 1e-9;
// Discrete points are exact, so only rounding is allowed for.
constexpr double discrete_tolerance = 1e-14;
// Sequential quadratic programming is dense.
constexpr std::size_t most_dense_variables = 60;

/// A function of the real variables alone, as NLopt calls it.
struct Restricted {
  const std::vector<int>& reals;
  Vector& point;
  std::function<double(Vector&)> value_and_gradient;

  static double call(unsigned count, const double* values, double* gradient, void* data) {
    const Restricted& self = *static_cast<Restricted*>(data);
    self.point(self.reals) = Eigen::Map<const Vector>(values, count);
    Vector whole = Vector::Zero(self.point.size());
    const double value = self.value_and_gradient(whole);
    if (gradient != nullptr) Eigen::Map<Vector>(gradient, count) = whole(self.reals);
    return value;
  }
};

using Optimiser = std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)>;

Optimiser make_optimiser(nlopt_algorithm algorithm, std::size_t count) {
  Optimiser optimiser(nlopt_create(algorithm, count), nlopt_destroy);
  nlopt_set_xtol_abs1(optimiser.get(), 1e-11);
  nlopt_set_ftol_rel(optimiser.get(), 1e-15);
  nlopt_set_maxeval(optimiser.get(), algorithm == NLOPT_LD_SLSQP ? 300 : 3000);
  nlopt_set_vector_storage(optimiser.get(), 10);
  return optimiser;
}

/// For a constraint on one variable.
bool is_interval(const Constraint& constraint) {
  const Polynomial& first = constraint.entries.front();
  return constraint.relation == Relation::nonnegative && constraint.side() == 1 &&
         (first.degree() == 1 || (first.degree() == 2 && first.terms().back().coefficient < 0));
}

mpq_class largest_coefficient(const Constraint& constraint) {
  mpq_class largest = 0;
  for (const Polynomial& entry : constraint.entries) {
    for (const Term& term : entry.terms())
      largest = std::max(largest, mpq_class(abs(term.coefficient)));
  }
  return largest == 0 ? 1 : largest;
}

}  // namespace

LocalSearch::LocalSearch(const WorkingModel& model)
    : domains_(model.frame.domains),
      objective_(model.objective.empty() ? Polynomial() : model.objective.front()),
      floor_(model.floor()),
      leeway_(domains_.size()),
      checks_of_(domains_.size()) {
  for (int variable = 0; variable < std::ssize(domains_); ++variable) {
    if (domains_[variable] == Domain::real) reals_.push_back(variable);
  }
  for (int variable = 0; const Polynomial& image : model.frame.x_of_z) {
    images_.emplace_back(image);
    leeway_[variable++] =
        real_tolerance * std::min(1.0, std::abs(image.terms().back().coefficient.get_d()));
  }
  // The problem's own constraints, since the model has none for what its ring applies.
  Problem intervals{.variables = model.problem.variables};
  for (int variable = 0; variable < std::ssize(domains_); ++variable)
    intervals.variables[variable].domain = domains_[variable];
  for (const Constraint& stated : model.problem.constraints) {
    Condition condition{stated};
    for (Polynomial& entry : condition.constraint.entries)
      entry = substitute(entry, model.frame.x_of_z);
    const std::vector<int> variables = condition.variables();
    for (const int variable : variables)
      checks_of_[variable].push_back(static_cast<int>(checks_.size()));
    const bool has_real = std::ranges::any_of(
        variables, [&](int variable) { return domains_[variable] == Domain::real; });
    const bool bounds_one = variables.size() == 1 && is_interval(condition.constraint);
    if (has_real && !bounds_one) steering_.push_back(static_cast<int>(checks_.size()));
    if (bounds_one) intervals.constraints.push_back(condition.constraint);
    checks_.emplace_back(condition.constraint, largest_coefficient(condition.constraint));
    stated_.push_back({FloatConstraint(stated), has_real});
  }
  const std::vector<Range> ranges = implied_ranges(intervals);
  // An unbounded descent has to end somewhere, and a counterexample is best kept small.
  const double farthest = model.goal() == Goal::prove ? 10 : 1e8;
  for (const int variable : reals_) {
    const auto [low, high] = ranges[variable];
    lows_.push_back(std::isfinite(low) ? low : std::min(high, 0.0) - farthest);
    highs_.push_back(std::isfinite(high) ? high : std::max(low, 0.0) + farthest);
  }
}

double LocalSearch::work() const {
  const auto count = static_cast<double>(domains_.size());
  const auto checks = static_cast<double>(checks_.size());
  const double evaluation =
      (2e-9 * static_cast<double>(objective_.size())) + (checks * (1e-7 + (1e-9 * count)));
  if (reals_.empty()) return (evaluation + (checks * 3e-7)) * (1 + (count / 4));
  return reals_.size() <= most_dense_variables
             ? 40 * (evaluation + (1e-9 * count * count * (count + checks)))
             : 500 * evaluation;
}

double LocalSearch::flipped(int variable, double value) const {
  return domains_[variable] == Domain::spin ? -value : 1 - value;
}

/// Takes the flip that most lowers the violation, or failing that the objective, until none does.
void LocalSearch::flip_down(Vector& point) const {
  const auto violation_at = [&](int variable) {
    double total = 0;
    for (const int check : checks_of_[variable]) total += checks_[check].violation(point);
    return total;
  };
  for (Index step = 0; step < 10 * point.size(); ++step) {
    Vector gradient = Vector::Zero(point.size());
    objective_.value(point, 1, gradient);
    std::pair<double, double> best{0, -1e-12};
    int chosen = -1;
    for (int variable = 0; variable < point.size(); ++variable) {
      const double before = violation_at(variable);
      const double old = std::exchange(point[variable], flipped(variable, point[variable]));
      const double worse = violation_at(variable) - before;
      // The objective is linear in each discrete variable.
      const std::pair change{std::abs(worse) > discrete_tolerance ? worse : 0,
                             gradient[variable] * (point[variable] - old)};
      point[variable] = old;
      if (change < best) std::tie(best, chosen) = std::pair(change, variable);
    }
    if (chosen < 0) return;
    point[chosen] = flipped(chosen, point[chosen]);
  }
}

void LocalSearch::slide_down(Vector& point) const {
  const auto equalities =
      std::ranges::count_if(steering_, [&](int check) { return checks_[check].is_equality(); });
  const bool constrained = !steering_.empty();
  const bool dense = reals_.size() <= most_dense_variables && equalities <= std::ssize(reals_);
  const Optimiser inner = make_optimiser(dense ? NLOPT_LD_SLSQP : NLOPT_LD_LBFGS, reals_.size());
  const Optimiser outer = make_optimiser(NLOPT_AUGLAG, reals_.size());
  nlopt_set_local_optimizer(outer.get(), inner.get());
  nlopt_opt optimiser = dense || !constrained ? inner.get() : outer.get();

  std::deque<Restricted> functions;
  const auto restricted = [&](const auto& function) {
    return &functions.emplace_back(Restricted{reals_, point, function});
  };
  Vector values = point(reals_);
  for (Index at = 0; at < values.size(); ++at)
    values[at] = std::clamp(values[at], lows_[at], highs_[at]);
  point(reals_) = values;
  // The first step is as long as the gradient, so a steep objective would throw it far away.
  Vector slope = Vector::Zero(point.size());
  objective_.value(point, 1, slope);
  const double scale = 1 / std::max(1.0, slope.lpNorm<Eigen::Infinity>());
  nlopt_set_min_objective(optimiser, Restricted::call, restricted([&](Vector& gradient) {
                            return scale * objective_.value(point, scale, gradient);
                          }));
  nlopt_set_lower_bounds(optimiser, lows_.data());
  nlopt_set_upper_bounds(optimiser, highs_.data());
  for (const int number : steering_) {
    const FloatConstraint& check = checks_[number];
    // NLopt wants a function that is at most zero.
    const auto negated = [&point, &check](Vector& gradient) {
      const double value = check.value(point, &gradient);
      gradient = -gradient;
      return -value;
    };
    const auto add =
        check.is_equality() ? nlopt_add_equality_constraint : nlopt_add_inequality_constraint;
    add(optimiser, Restricted::call, restricted(negated), real_tolerance / 10);
  }
  double reached = 0;
  // Whatever the code returned, the caller judges the point by its own checks.
  nlopt_optimize(optimiser, values.data(), &reached);
  point(reals_) = values;
}

Vector LocalSearch::own_coordinates(const Vector& point) const {
  Vector own(point.size());
  std::ranges::transform(images_, own.begin(),
                         [&](const FloatPolynomial& image) { return image.value(point); });
  return own;
}

double LocalSearch::violation(const Vector& own) const {
  double most = 0;
  for (const Stated& stated : stated_) most = std::max(most, stated.constraint.violation(own));
  return most;
}

/// Judged in the problem's own variables, since a wide frame hides large violations.
bool LocalSearch::is_feasible(const Vector& point) const {
  const Vector own = own_coordinates(point);
  return std::ranges::all_of(stated_, [&](const Stated& stated) {
    const auto& [constraint, has_real] = stated;
    const double violation = constraint.violation(own);
    if (violation == 0) return true;
    if (!has_real) return violation <= discrete_tolerance * constraint.magnitude(own);
    Vector gradient = Vector::Zero(own.size());
    (void)constraint.value(own, &gradient);
    return violation <=
           (real_tolerance * constraint.magnitude(own)) + gradient.cwiseAbs().dot(leeway_);
  });
}

std::optional<LocalMinimum> LocalSearch::descend(Vector start) const {
  if (!start.allFinite()) return {};
  for (int variable = 0; variable < start.size(); ++variable) {
    if (domains_[variable] == Domain::spin) start[variable] = start[variable] < 0 ? -1 : 1;
    if (domains_[variable] == Domain::binary) start[variable] = start[variable] < 0.5 ? 0 : 1;
  }
  reals_.empty() ? flip_down(start) : slide_down(start);
  if (!start.allFinite()) return {};
  // Where a constraint is flat, a descent only comes close to the round number that meets it.
  if (!is_feasible(start)) start = (start * 1e3).array().round() / 1e3;
  if (!is_feasible(start)) return {};
  double value = objective_.value(start);
  // Where large terms cancel, a descent follows the rounding errors.
  const double doubt = 1e-15 * objective_.magnitude(start);
  if (doubt > 1e-9 * std::max(std::abs(value), floor_)) value += doubt;
  if (!std::isfinite(value)) return {};
  return LocalMinimum{std::move(start), value};
}

}  // namespace planted
