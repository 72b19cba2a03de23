#include "sos/local_search.hpp"

#include <nlopt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "planted/tensor.hpp"
#include "sos/ranges.hpp"

namespace planted {
namespace {

// Beside coefficients of about 1. Discrete points are exact, so only rounding is allowed for.
constexpr double real_tolerance = 1e-9;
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

FloatPolynomial::FloatPolynomial(const Polynomial& polynomial, const mpq_class& unit) {
  std::u16string_view last_stem;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const double rounded = unit == 1 ? coefficient.get_d() : mpq_class(coefficient / unit).get_d();
    if (monomial.empty()) {
      constant_ = rounded;
      continue;
    }
    const auto stem = std::u16string_view(monomial).substr(0, monomial.size() - 1);
    if (runs_.empty() || stem != last_stem) {
      runs_.push_back({stem.size(), 0});
      stems_.insert(stems_.end(), stem.begin(), stem.end());
      last_stem = stem;
    }
    ++runs_.back().terms;
    last_variables_.push_back(monomial.back());
    coefficients_.push_back(rounded);
  }
}

double FloatPolynomial::value(const Vector& point) const {
  Vector unused = Vector::Zero(point.size());
  return value(point, 0, unused);
}

double FloatPolynomial::value(const Vector& point, double weight, Vector& gradient) const {
  std::array<double, most_degree>
      before;  // NOLINT(*-member-init): each is written before it is read.
  double total = constant_;
  const char16_t* stem = stems_.data();
  for (std::size_t term = 0; const auto [stem_length, terms] : runs_) {
    double product = 1;
    for (std::size_t at = 0; at < stem_length; ++at) {
      before[at] = product;
      product *= point[stem[at]];
    }
    double rest = 0;
    for (const std::size_t end = term + terms; term < end; ++term) {
      rest += coefficients_[term] * point[last_variables_[term]];
      gradient[last_variables_[term]] += weight * product * coefficients_[term];
    }
    total += product * rest;
    double after = weight * rest;
    for (std::size_t at = stem_length; at-- > 0;) {
      gradient[stem[at]] += before[at] * after;
      after *= point[stem[at]];
    }
    stem += stem_length;
  }
  return total;
}

FloatPolynomial FloatPolynomial::absolute() const {
  FloatPolynomial copy = *this;
  copy.constant_ = std::abs(constant_);
  for (double& coefficient : copy.coefficients_) coefficient = std::abs(coefficient);
  return copy;
}

FloatConstraint::FloatConstraint(const Constraint& constraint, const mpq_class& unit)
    : relation_(constraint.relation), side_(constraint.side()) {
  entries_.reserve(constraint.entries.size());
  for (const Polynomial& entry : constraint.entries) entries_.emplace_back(entry, unit);
}

double FloatConstraint::value(const Vector& point, Vector* gradient) const {
  if (side_ == 1)
    return gradient == nullptr ? entries_[0].value(point) : entries_[0].value(point, 1, *gradient);
  Matrix matrix(side_, side_);
  for (int cell = 0; cell < matrix.size(); ++cell) matrix(cell) = entries_[cell].value(point);
  const auto [values, vectors] = eigenpairs(matrix);
  for (int cell = 0; cell < matrix.size() && gradient != nullptr; ++cell) {
    entries_[cell].value(point, vectors(cell / side_, side_ - 1) * vectors(cell % side_, side_ - 1),
                         *gradient);
  }
  return values[side_ - 1];
}

double FloatConstraint::violation(const Vector& point) const {
  const double at = value(point);
  return is_equality() || !(at >= 0) ? std::abs(at) : 0;
}

LocalSearch::LocalSearch(const WorkingModel& model)
    : domains_(model.frame.domains),
      objective_(model.objective.empty() ? Polynomial() : model.objective.front()),
      floor_(model.floor()),
      checks_of_(domains_.size()) {
  for (int variable = 0; variable < std::ssize(domains_); ++variable) {
    if (domains_[variable] == Domain::real) reals_.push_back(variable);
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
    checks_.push_back(
        {FloatConstraint(condition.constraint, largest_coefficient(condition.constraint)),
         has_real ? real_tolerance : discrete_tolerance});
  }
  const std::vector<Range> ranges = implied_ranges(intervals);
  // An unbounded descent has to end somewhere, and a counterexample is best kept small.
  const double farthest = model.goal() == Goal::prove ? 10 : 1e4;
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
    for (const int check : checks_of_[variable])
      total += checks_[check].constraint.violation(point);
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
  const auto equalities = std::ranges::count_if(
      steering_, [&](int check) { return checks_[check].constraint.is_equality(); });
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
    const Check& check = checks_[number];
    // NLopt wants a function that is at most zero.
    const auto negated = [&point, &check](Vector& gradient) {
      const double value = check.constraint.value(point, &gradient);
      gradient = -gradient;
      return -value;
    };
    const auto add = check.constraint.is_equality() ? nlopt_add_equality_constraint
                                                    : nlopt_add_inequality_constraint;
    add(optimiser, Restricted::call, restricted(negated), real_tolerance / 10);
  }
  double reached = 0;
  // Whatever the code returned, the caller judges the point by its own checks.
  nlopt_optimize(optimiser, values.data(), &reached);
  point(reals_) = values;
}

std::optional<LocalMinimum> LocalSearch::descend(Vector start) const {
  if (!start.allFinite()) return {};
  for (int variable = 0; variable < start.size(); ++variable) {
    if (domains_[variable] == Domain::spin) start[variable] = start[variable] < 0 ? -1 : 1;
    if (domains_[variable] == Domain::binary) start[variable] = start[variable] < 0.5 ? 0 : 1;
  }
  reals_.empty() ? flip_down(start) : slide_down(start);
  double value = objective_.value(start);
  // Where large terms cancel, a descent follows the rounding errors.
  const double doubt = 1e-15 * objective_.absolute().value(start.cwiseAbs());
  if (doubt > 1e-9 * std::max(std::abs(value), floor_)) value += doubt;
  const auto holds = [&](const Check& check) {
    return check.constraint.violation(start) <= check.tolerance;
  };
  if (!std::isfinite(value) || !start.allFinite() || !std::ranges::all_of(checks_, holds))
    return {};
  return LocalMinimum{std::move(start), value};
}

}  // namespace planted
