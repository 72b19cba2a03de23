#pragma once

#include <optional>

#include "core/dense.hpp"
#include "sos/model.hpp"

namespace planted {

/// A polynomial in floating point, laid out for evaluation.
class FloatPolynomial {
 public:
  explicit FloatPolynomial(const Polynomial& polynomial, const mpq_class& unit = 1);

  [[nodiscard]] double value(const Vector& point) const;
  /// Also adds `weight` times the gradient.
  double value(const Vector& point, double weight, Vector& gradient) const;
  [[nodiscard]] FloatPolynomial absolute() const;  ///< With every coefficient positive.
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
  [[nodiscard]] bool is_equality() const { return relation_ == Relation::zero; }

 private:
  Relation relation_;
  int side_;
  std::vector<FloatPolynomial> entries_;
};

/// A feasible point in working variables, with its scaled objective.
struct LocalMinimum {
  Vector point;
  double value;
};

/// Descends from a start to a feasible local minimum: by flips if every variable is discrete, and
/// otherwise by NLopt on the real ones.
class LocalSearch {
 public:
  explicit LocalSearch(const WorkingModel& model);

  /// Safe from several threads.
  [[nodiscard]] std::optional<LocalMinimum> descend(Vector start) const;
  [[nodiscard]] bool has_reals() const { return !reals_.empty(); }
  /// Of one descent, in seconds on a nominal core.
  [[nodiscard]] double work() const;

 private:
  struct Check {
    FloatConstraint constraint;
    double tolerance;
  };

  void flip_down(Vector& point) const;
  void slide_down(Vector& point) const;
  [[nodiscard]] double flipped(int variable, double value) const;

  std::vector<Domain> domains_;
  std::vector<int> reals_;
  FloatPolynomial objective_;
  double floor_;
  std::vector<Check> checks_;
  std::vector<std::vector<int>> checks_of_;
  std::vector<int> steering_;  ///< The checks that NLopt gets as functions, and not as bounds.
  std::vector<double> lows_;
  std::vector<double> highs_;
};

}  // namespace planted
