#pragma once

#include "core/dense.hpp"
#include "planted/problem.hpp"
#include "poly/terms.hpp"

namespace planted {

/// A polynomial in floating point, laid out for evaluation.
class FloatPolynomial {
 public:
  explicit FloatPolynomial(const Polynomial& polynomial, const mpq_class& unit = 1);

  [[nodiscard]] double value(const Vector& point) const;
  /// Also adds `weight` times the gradient.
  double value(const Vector& point, double weight, Vector& gradient) const;
  /// The sum of the terms' absolute values.
  [[nodiscard]] double magnitude(const Vector& point) const;
  [[nodiscard]] std::size_t size() const { return coefficients_.size() + stems_.size(); }

 private:
  /// Terms that differ only in their last variable. They share the product of the others, the stem.
  struct Run {
    std::size_t stem_length;
    std::size_t terms;
  };

  double constant_ = 0;
  std::vector<Run> runs_;
  std::vector<char16_t> stems_;
  std::vector<char16_t> last_variables_;
  std::vector<double> coefficients_;
};

/// A constraint in floating point. A matrix counts by its least eigenvalue.
class FloatConstraint {
 public:
  explicit FloatConstraint(const Constraint& constraint, const mpq_class& unit = 1);

  /// Adds the gradient, if one is given.
  [[nodiscard]] double value(const Vector& point, Vector* gradient = nullptr) const;
  [[nodiscard]] double violation(const Vector& point) const;
  [[nodiscard]] double magnitude(const Vector& point) const;
  [[nodiscard]] bool is_equality() const { return relation_ == Relation::zero; }

 private:
  Relation relation_;
  int side_;
  std::vector<FloatPolynomial> entries_;
};

}  // namespace planted
