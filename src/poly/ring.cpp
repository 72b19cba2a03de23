#include "poly/ring.hpp"

#include <algorithm>

namespace planted {

Ring::Ring(const Problem& problem)
    : zero_by_first_(problem.variables.size()), in_zero_product_(problem.variables.size()) {
  for (const Variable& variable : problem.variables) domains_.push_back(variable.domain);
  for (const Constraint& constraint : problem.constraints) {
    if (constraint.relation == Relation::zero) read_domain(constraint.entries.front());
  }
  for (const Constraint& constraint : problem.constraints) {
    const auto& terms = constraint.entries.front().terms();
    if (constraint.relation != Relation::zero || terms.size() != 1) continue;
    // Spins are left to multipliers: s^2 = 1 would turn a multiple of such a monomial into 1.
    const Monomial zero = multiply(terms.front().monomial);
    const auto is_spin = [&](int variable) { return domains_[variable] == Domain::spin; };
    if (zero.empty() || std::ranges::any_of(zero, is_spin)) continue;
    zero_by_first_[zero.front()].push_back(zero);
    for (const int variable : zero) in_zero_product_[variable] = true;
  }
}

void Ring::read_domain(const Polynomial& zero) {
  if (zero.terms().size() != 2) return;
  const auto& [low, low_coefficient] = zero.terms().front();
  const auto& [high, high_coefficient] = zero.terms().back();
  if (high.size() != 2 || high[0] != high[1] || low_coefficient != -high_coefficient) return;
  Domain& domain = domains_[high[0]];
  if (domain != Domain::real) return;
  if (low.empty()) domain = Domain::spin;
  if (low.size() == 1 && low[0] == high[0]) domain = Domain::binary;
}

Problem Ring::rules() const {
  Problem problem;
  for (std::size_t variable = 0; variable < domains_.size(); ++variable) {
    problem.variables.push_back({'z' + std::to_string(variable), domains_[variable]});
    for (const Monomial& zero : zero_by_first_[variable])
      problem.constraints.push_back({Relation::zero, {polynomial_of(1, zero)}});
  }
  return problem;
}

Monomial Ring::multiply(const Monomial& left, const Monomial& right) const {
  Monomial product = times(left, right);
  std::size_t kept = 0;
  for (const char16_t variable : product) {
    if (kept == 0 || product[kept - 1] != variable || domains_[variable] == Domain::real) {
      product[kept++] = variable;
    } else if (domains_[variable] == Domain::spin) {
      --kept;
    }
  }
  product.resize(kept);
  return product;
}

bool Ring::vanishes(const Monomial& monomial) const {
  const auto divides = [&](const Monomial& zero) { return std::ranges::includes(monomial, zero); };
  return std::ranges::any_of(
      monomial, [&](int first) { return std::ranges::any_of(zero_by_first_[first], divides); });
}

Polynomial Ring::reduce(const Polynomial& polynomial) const {
  const auto is_reduced = [&](const Term& term) {
    return multiply(term.monomial) == term.monomial && !vanishes(term.monomial);
  };
  if (std::ranges::all_of(polynomial.terms(), is_reduced)) return polynomial;
  std::vector<Term> terms;
  terms.reserve(polynomial.terms().size());
  for (const Term& term : polynomial.terms()) {
    Monomial monomial = multiply(term.monomial);
    if (!vanishes(monomial)) terms.push_back({std::move(monomial), term.coefficient});
  }
  return collect(std::move(terms));
}

}  // namespace planted
