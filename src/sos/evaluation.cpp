#include "sos/evaluation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace planted {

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

double FloatPolynomial::magnitude(const Vector& point) const {
  FloatPolynomial positive = *this;
  positive.constant_ = std::abs(constant_);
  for (double& coefficient : positive.coefficients_) coefficient = std::abs(coefficient);
  return positive.value(point.cwiseAbs());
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

double FloatConstraint::magnitude(const Vector& point) const {
  double most = 0;
  for (const FloatPolynomial& entry : entries_) most = std::max(most, entry.magnitude(point));
  return most;
}

double FloatConstraint::violation(const Vector& point) const {
  const double at = value(point);
  return is_equality() || !(at >= 0) ? std::abs(at) : 0;
}

}  // namespace planted
