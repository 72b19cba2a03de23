#pragma once

#include <optional>

#include "sos/evaluation.hpp"
#include "sos/model.hpp"

namespace planted {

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
  [[nodiscard]] Vector own_coordinates(const Vector& point) const;
  /// The most by which a constraint fails, at the problem's own coordinates.
  [[nodiscard]] double violation(const Vector& own) const;
  [[nodiscard]] bool has_reals() const { return !reals_.empty(); }
  /// Of one descent, in seconds on a nominal core.
  [[nodiscard]] double work() const;

 private:
  struct Stated {
    FloatConstraint constraint;
    bool has_real;
  };

  [[nodiscard]] bool is_feasible(const Vector& point) const;
  void flip_down(Vector& point) const;
  void slide_down(Vector& point) const;
  [[nodiscard]] double flipped(int variable, double value) const;

  std::vector<Domain> domains_;
  std::vector<int> reals_;
  FloatPolynomial objective_;
  double floor_;
  std::vector<FloatPolynomial> images_;  ///< The problem's own variables.
  Vector leeway_;  ///< How far each of those may be from meeting a constraint.
  std::vector<Stated> stated_;
  std::vector<FloatConstraint> checks_;  ///< The same constraints, scaled and in working variables.
  std::vector<std::vector<int>> checks_of_;
  std::vector<int> steering_;  ///< The checks that NLopt gets as functions, and not as bounds.
  std::vector<double> lows_;
  std::vector<double> highs_;
};

}  // namespace planted
