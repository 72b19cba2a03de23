#include <tsl/robin_set.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "core/require.hpp"
#include "poly/checks.hpp"
#include "poly/terms.hpp"
#include "poly/work.hpp"

namespace planted {
namespace {

// A product past these would run for minutes, or fill memory, and no relaxation could hold it.
constexpr double most_term_products = 1e8;
constexpr std::size_t most_terms = 10'000'000;

char16_t variable_code(int number) {
  require(number >= 0 && number < most_variables, "a problem has at most {} variables",
          most_variables);
  return static_cast<char16_t>(number);
}

/// Multiplying by one term keeps the order.
Polynomial times_term(const Polynomial& polynomial, const Term& factor) {
  std::vector<Term> terms;
  terms.reserve(polynomial.terms().size());
  for (const Term& term : polynomial.terms()) {
    Term& product = terms.emplace_back(times(term.monomial, factor.monomial), term.coefficient);
    if (factor.coefficient != 1) product.coefficient *= factor.coefficient;
  }
  return Polynomial(std::move(terms));
}

}  // namespace

Monomial times(const Monomial& left, const Monomial& right) {
  Monomial product(left.size() + right.size(), 0);
  std::ranges::merge(left, right, product.begin());
  return product;
}

Polynomial collect(std::vector<Term> terms) {
  // Sorting pointers, because moving a fraction allocates.
  std::vector<Term*> sorted(terms.size());
  std::iota(sorted.begin(), sorted.end(), terms.data());
  std::ranges::sort(sorted, precedes, &Term::monomial);
  std::vector<Term> distinct;
  distinct.reserve(terms.size());
  for (Term* term : sorted) {
    if (!distinct.empty() && distinct.back().monomial == term->monomial) {
      distinct.back().coefficient += term->coefficient;
    } else {
      distinct.push_back(std::move(*term));
    }
  }
  std::erase_if(distinct, [](const Term& term) { return term.coefficient == 0; });
  return Polynomial(std::move(distinct));
}

Polynomial polynomial_of(const mpq_class& coefficient, Monomial monomial) {
  std::vector<Term> terms;
  if (coefficient != 0) terms.emplace_back(std::move(monomial), coefficient);
  return Polynomial(std::move(terms));
}

mpq_class coefficient_of(const Polynomial& polynomial, const Monomial& monomial) {
  const auto& terms = polynomial.terms();
  const auto found = std::ranges::lower_bound(terms, monomial, precedes, &Term::monomial);
  return found != terms.end() && found->monomial == monomial ? found->coefficient : mpq_class();
}

Polynomial::Polynomial() : Polynomial(std::vector<Term>()) {}
Polynomial::Polynomial(const Rational& constant)
    : Polynomial(polynomial_of(constant.value().exact)) {}
Polynomial::Polynomial(std::vector<Term> terms)
    : terms_(std::make_shared<std::vector<Term>>(std::move(terms))) {}

Rational Polynomial::exactly(long double number) {
  const auto high = static_cast<double>(number);
  require(std::isfinite(high), "a coefficient is {}; it must be finite", high);
  // The second part is what a double drops of a 64-bit integer.
  return Rational(Fraction{mpq_class(high) + mpq_class(static_cast<double>(number - high))});
}

Polynomial Polynomial::variable(int number) { return polynomial_of(1, {variable_code(number)}); }

int Polynomial::degree() const {
  return is_zero() ? 0 : static_cast<int>(terms_->back().monomial.size());
}

bool Polynomial::is_zero() const { return terms_->empty(); }

Polynomial sum(const std::vector<Polynomial>& parts) {
  if (parts.size() == 1) return parts.front();
  std::size_t count = 0;
  for (const Polynomial& part : parts) count += part.terms().size();
  std::vector<Term> terms;
  terms.reserve(count);
  for (const Polynomial& part : parts) std::ranges::copy(part.terms(), std::back_inserter(terms));
  return collect(std::move(terms));
}

Polynomial combination(const std::vector<Polynomial>& parts, const std::vector<Rational>& weights) {
  std::vector<Polynomial> weighted = parts;
  for (std::size_t at = 0; at < parts.size(); ++at) weighted[at] = parts[at] * weights.at(at);
  return sum(weighted);
}

Polynomial operator+(const Polynomial& left, const Polynomial& right) { return sum({left, right}); }
Polynomial operator-(const Polynomial& left, const Polynomial& right) { return left + -right; }
Polynomial operator-(const Polynomial& operand) { return times_term(operand, {{}, -1}); }

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  require(left.degree() + right.degree() <= most_degree, "a degree is above the limit of {}",
          most_degree);
  if (right.terms().size() == 1) return times_term(left, right.terms().front());
  if (left.terms().size() == 1) return times_term(right, left.terms().front());
  const bool affordable =
      static_cast<double>(left.terms().size() * right.terms().size()) <= most_term_products;
  MonomialMap<std::size_t> places;
  std::vector<Term> terms;
  for (const Term& first : left.terms()) {
    require(affordable && terms.size() <= most_terms,
            "a product of {} terms by {} terms is too large to expand", left.terms().size(),
            right.terms().size());
    for (const Term& second : right.terms()) {
      const auto [place, is_new] =
          places.try_emplace(times(first.monomial, second.monomial), terms.size());
      if (is_new) terms.push_back({place->first, 0});
      terms[place->second].coefficient += first.coefficient * second.coefficient;
    }
  }
  return collect(std::move(terms));
}

Polynomial operator/(const Polynomial& dividend, const Polynomial& divisor) {
  require(divisor.degree() == 0, "only a constant can divide");
  require(!divisor.is_zero(), "this divides by zero");
  return times_term(dividend, {{}, 1 / coefficient_of(divisor)});
}

Polynomial pow(const Polynomial& base, int exponent) {
  check_power(base, exponent);
  if (exponent == 0) return 1;
  Polynomial power = base;
  for (int taken = 1; taken < exponent; ++taken) power = power * base;
  return power;
}

bool operator==(const Polynomial& left, const Polynomial& right) {
  return &left.terms() == &right.terms() || left.terms() == right.terms();
}

std::vector<int> variables_in(std::span<const Polynomial> polynomials) {
  tsl::robin_set<int> seen;
  for (const Polynomial& polynomial : polynomials) {
    for (const Term& term : polynomial.terms())
      seen.insert(term.monomial.begin(), term.monomial.end());
  }
  std::vector<int> numbers(seen.begin(), seen.end());
  std::ranges::sort(numbers);
  return numbers;
}

Polynomial renumbered(const Polynomial& polynomial, std::span<const int> numbers) {
  check_variables(polynomial, numbers.size());
  std::vector<Term> terms = polynomial.terms();
  for (Term& term : terms) {
    for (char16_t& variable : term.monomial) variable = variable_code(numbers[variable]);
    std::ranges::sort(term.monomial);
  }
  return collect(std::move(terms));
}

}  // namespace planted
