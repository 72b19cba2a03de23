#include "sos/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sos/numbers.hpp"

namespace planted {
namespace {

/// Only the domains and the zero products matter to a ring, and a shift ends the latter.
Ring ring_in(const Problem& problem, const Frame& frame) {
  Problem rules{.variables = problem.variables};
  for (std::size_t at = 0; at < frame.domains.size(); ++at)
    rules.variables[at].domain = frame.domains[at];
  const Ring own(problem);
  for (const Constraint& constraint : problem.constraints) {
    const Polynomial& zero = constraint.entries.front();
    if (constraint.relation != Relation::zero || zero.terms().size() != 1) continue;
    // The checker knows a product to be zero only if its own ring does.
    if (own.reduce(zero).is_zero())
      rules.constraints.push_back({Relation::zero, {substitute(zero, frame.x_of_z)}});
  }
  return Ring(rules);
}

/// Divides by a power of two near the largest coefficient from `least_degree` on, and returns that.
mpq_class normalise(std::vector<Polynomial>& polynomials, std::size_t least_degree) {
  std::optional<double> largest;
  for (const Polynomial& polynomial : polynomials) {
    for (const Term& term : polynomial.terms()) {
      if (term.monomial.size() >= least_degree)
        largest = std::max(largest, std::optional(log2_size(term.coefficient)));
    }
  }
  if (!largest) return least_degree > 0 ? normalise(polynomials, 0) : 1;
  if (std::abs(*largest) <= 3) return 1;
  mpq_class unit = power_of(2, std::lround(*largest));
  for (Polynomial& polynomial : polynomials) polynomial = polynomial / polynomial_of(unit);
  return unit;
}

/// Two linear bounds on a variable leave its even moments of top degree free. Their product holds
/// those too, and implies both.
void multiply_opposite_bounds(std::vector<Condition>& inequalities, const Ring& ring) {
  std::map<std::pair<int, int>, Condition*> unmatched;
  for (Condition& condition : inequalities) {
    if (condition.constraint.side() > 1 || condition.degree() != 1) continue;
    const std::vector<int> variables = condition.variables();
    if (variables.size() != 1 || ring.domains()[variables[0]] != Domain::real) continue;
    Polynomial& bound = condition.constraint.entries.front();
    const int side = sgn(bound.terms().back().coefficient);
    const auto opposite = unmatched.extract({variables[0], -side});
    if (opposite.empty()) {
      unmatched.emplace(std::pair(variables[0], side), &condition);
      continue;
    }
    Condition& first = *opposite.mapped();
    const Polynomial& other = first.constraint.entries.front();
    const mpq_class width = coefficient_of(bound) / abs(bound.terms().back().coefficient) +
                            coefficient_of(other) / abs(other.terms().back().coefficient);
    if (width <= 0) continue;
    bound = bound * other;
    condition.sources.push_back(first.sources.front());
    first.constraint.entries.clear();
  }
  std::erase_if(inequalities,
                [](const Condition& condition) { return condition.constraint.entries.empty(); });
}

void add_products(std::vector<Condition>& inequalities, const Ring& ring, int degree) {
  const std::size_t count = inequalities.size();
  for (std::size_t first = 1; first < count; ++first) {
    for (std::size_t second = 1; second < first; ++second) {
      const Condition& left = inequalities[first];
      const Condition& right = inequalities[second];
      if (left.constraint.side() > 1 || right.constraint.side() > 1 ||
          left.degree() + right.degree() > degree)
        continue;
      const Polynomial product =
          ring.reduce(left.constraint.entries.front() * right.constraint.entries.front());
      if (!product.is_zero()) {
        inequalities.push_back(
            {{Relation::nonnegative, {product}}, {left.sources.front(), right.sources.front()}});
      }
    }
  }
}

}  // namespace

int Condition::degree() const {
  return std::ranges::max_element(constraint.entries, {}, &Polynomial::degree)->degree();
}

std::vector<int> Condition::variables() const { return variables_in(constraint.entries); }

WorkingModel::WorkingModel(const Problem& original, Frame working_frame, int product_degree)
    : problem(original), frame(std::move(working_frame)), ring(ring_in(original, frame)) {
  const Ring own(problem);
  const auto convert = [&](const Polynomial& polynomial) {
    return ring.reduce(substitute(polynomial, frame.x_of_z));
  };
  for (const Polynomial& polynomial : problem.objective.polynomials) {
    objective.push_back(convert(goal() == Goal::maximize ? -polynomial : polynomial));
  }
  unit = normalise(objective, goal() == Goal::minimize_norm ? 0 : 1);
  inequalities.push_back({{Relation::nonnegative, {1}}});
  for (int number = 0; number < std::ssize(problem.constraints); ++number) {
    Condition condition{problem.constraints[number], {number}};
    auto& entries = condition.constraint.entries;
    std::ranges::transform(entries, entries.begin(), convert);
    if (std::ranges::all_of(entries, &Polynomial::is_zero)) continue;
    (condition.constraint.relation == Relation::zero ? equalities : inequalities)
        .push_back(std::move(condition));
  }
  if (product_degree > 0) {
    add_products(inequalities, ring, product_degree);
  } else if (std::ranges::any_of(objective,
                                 [](const Polynomial& part) { return part.degree() > 1; })) {
    // A linear objective needs no even moments, and keeps the relaxation of the literature.
    multiply_opposite_bounds(inequalities, ring);
  }
  for (auto* conditions : {&inequalities, &equalities}) {
    for (Condition& condition : *conditions)
      condition.unit = normalise(condition.constraint.entries, 0);
  }
}

int WorkingModel::least_degree() const {
  int degree = 1;
  for (const Polynomial& polynomial : objective) degree = std::max(degree, polynomial.degree());
  for (const auto* conditions : {&inequalities, &equalities}) {
    for (const Condition& condition : *conditions) degree = std::max(degree, condition.degree());
  }
  return degree + (degree % 2);
}

double WorkingModel::unscaled(double value) const {
  return (goal() == Goal::maximize ? -value : value) * unit.get_d();
}

}  // namespace planted
