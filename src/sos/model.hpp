#pragma once

#include "poly/ring.hpp"
#include "sos/frame.hpp"

namespace planted {

/// A constraint in working variables: the product of the problem's `sources`, over `unit`.
struct Condition {
  Constraint constraint;
  std::vector<int> sources = {};
  mpq_class unit = 1;

  [[nodiscard]] int degree() const;
  [[nodiscard]] std::vector<int> variables() const;  ///< Ascending.
};

/// A problem in a frame: reduced by its ring, with coefficients near 1, and always minimising.
struct WorkingModel {
  /// The problem outlives this. Products of pairs of inequalities are added up to `product_degree`.
  WorkingModel(const Problem& original, Frame working_frame, int product_degree = 0);

  /// The least even degree that states it.
  [[nodiscard]] int least_degree() const;
  [[nodiscard]] Goal goal() const { return problem.objective.goal; }
  [[nodiscard]] int variable_count() const { return static_cast<int>(frame.domains.size()); }
  /// A value of the objective in the problem's own units and sign.
  [[nodiscard]] double unscaled(double value) const;
  /// Values of the objective below this size are judged absolutely, and larger ones relatively.
  [[nodiscard]] double floor() const { return std::min(1.0, 1 / unit.get_d()); }

  const Problem& problem;
  Frame frame;
  Ring ring;
  std::vector<Polynomial> objective;  ///< The problem's over `unit`, and negated to maximize.
  mpq_class unit = 1;
  std::vector<Condition> inequalities;  ///< The first is 1 >= 0.
  std::vector<Condition> equalities;
};

}  // namespace planted
