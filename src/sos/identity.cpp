#include "sos/identity.hpp"

#include <algorithm>

#include "sos/numbers.hpp"

namespace planted {
namespace {

/// Scales to coprime integer coefficients, the leading one positive, and returns the divisor.
mpq_class make_primitive(std::vector<Polynomial>& element) {
  mpz_class top = 0;
  mpz_class bottom = 1;
  for (const Polynomial& entry : element) {
    for (const Term& term : entry.terms()) {
      top = gcd(top, term.coefficient.get_num());
      bottom = lcm(bottom, term.coefficient.get_den());
    }
  }
  if (top == 0) return 1;
  mpq_class content(top, bottom);
  const Polynomial& first = *std::ranges::find_if_not(element, &Polynomial::is_zero);
  const auto degree_of = [](const Term& term) { return term.monomial.size(); };
  content *= sgn(std::ranges::max_element(first.terms(), {}, degree_of)->coefficient);
  for (Polynomial& entry : element) entry = entry / polynomial_of(content);
  return content;
}

Rational scaled(const Rational& number, const mpq_class& factor) {
  return Rational(Fraction{number.value().exact * factor});
}

/// To the problem's own variables, and times the factor.
void convert(const Frame& frame, const mpq_class& factor, Squares& squares) {
  squares.scale = scaled(squares.scale, factor);
  for (auto& element : squares.basis) {
    for (Polynomial& entry : element) entry = substitute(entry, frame.z_of_x);
  }
  for (GramEntry& entry : squares.dominant) {
    const mpq_class content = squares.factor.empty() ? make_primitive(squares.basis[entry.row]) : 1;
    if (factor != 1 || content != 1) entry.value = scaled(entry.value, factor * content * content);
  }
}

}  // namespace

SosCertificate certificate_of(const Relaxation& relaxation, Identity identity, bool has_bound,
                              double slack) {
  const WorkingModel& model = relaxation.model();
  const mpq_class unit = has_bound ? model.unit : 1;
  SosCertificate certificate{.problem = model.problem};
  for (std::size_t at = 0; Squares & squares : identity.squares) {
    const Condition& condition = model.inequalities[relaxation.blocks()[at++].inequality];
    squares.constraints = condition.sources;
    convert(model.frame, unit / condition.unit, squares);
    if (!squares.basis.empty()) certificate.squares.push_back(std::move(squares));
  }
  std::vector<std::vector<Term>> multipliers(model.equalities.size());
  for (std::size_t at = 0; const auto& [equality, shift] : relaxation.shifts()) {
    multipliers[equality].push_back(
        {shift, identity.multipliers[at++] * unit / model.equalities[equality].unit});
  }
  for (std::size_t at = 0; const Condition& condition : model.equalities) {
    const Polynomial multiplier =
        substitute(collect(std::move(multipliers[at++])), model.frame.z_of_x);
    if (!multiplier.is_zero())
      certificate.multiples.push_back({condition.sources.front(), multiplier});
  }
  if (!has_bound) return certificate;
  const mpq_class exact = identity.bound * unit;
  const mpq_class bound = slack > 0 ? decimal_below(exact, slack * unit) : exact;
  if (bound != exact) {
    certificate.squares.push_back(
        {.basis = {{1}}, .dominant = {{0, 0, Rational(Fraction{exact - bound})}}});
  }
  certificate.bound =
      Rational(Fraction{model.goal() == Goal::maximize ? mpq_class(-bound) : bound});
  return certificate;
}

}  // namespace planted
