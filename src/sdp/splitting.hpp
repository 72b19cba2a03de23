#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/monitor.hpp"
#include "sdp/anderson.hpp"
#include "sdp/cone.hpp"

// Douglas-Rachford splitting, with acceleration, the penalty rule and the stopping rule.
namespace planted {

/// Stalled includes running out of budget; stopped is by the monitor.
enum class SolverEnding { solved, stalled, infeasible, unbounded, stopped };

/// A solve ends once value - bound <= tolerance * max(|value|, floor).
struct Accuracy {
  double tolerance = 1e-6;
  double floor = 1;
  /// Also end once the bound is a fair share of a positive value.
  bool positive_suffices = false;
  /// Also end, as infeasible, once the residual stands still while only the dual moves.
  bool heeds_suspicion = false;
  Index most_steps = 100'000;  ///< End as stalled at the first assessment after this many.

  [[nodiscard]] double allowed(double value) const {
    return tolerance * std::max(std::abs(value), floor);
  }
};

/// A feasible matrix and its cost.
struct Rounded {
  Vector matrix;
  double value;
};

/// Minimises a cost over the matrices that lie in two sets: a cone's slice, and a simple set.
class Splitting {
 public:
  Splitting() = default;
  Splitting(const Splitting&) = delete;
  Splitting(Splitting&&) = delete;
  Splitting& operator=(const Splitting&) = delete;
  Splitting& operator=(Splitting&&) = delete;
  virtual ~Splitting() = default;

  [[nodiscard]] virtual const PsdCone& cone() const = 0;
  /// A matrix of a solution's size, and the part of the cost's gradient that matters.
  [[nodiscard]] virtual std::pair<Vector, Vector> start() = 0;
  virtual void project(const Vector& state, Vector& projected, bool exactly) = 0;
  /// Replaces the matrix by the minimiser, on the simple set, of cost + penalty/2 distance^2.
  virtual void fit(Vector& matrix, double penalty) = 0;
  /// The cost of the last fit.
  [[nodiscard]] virtual double value() const = 0;
  /// A bound on the optimum in floating point, from a gradient that the last fit balances.
  [[nodiscard]] virtual double bound(const Vector& dual) const = 0;
  /// A feasible matrix near the last fit, if there is a cheap way to one.
  [[nodiscard]] virtual std::optional<Rounded> round() { return {}; }
  /// If the dual bounds the optimum by the target, takes the last incumbent as the solution.
  virtual bool adopts_incumbent(const Vector& /*dual*/, double /*target*/) { return false; }
};

class DouglasRachford {
 public:
  /// Given a first penalty, it starts at the splitting's matrix itself, with a dual of zero.
  explicit DouglasRachford(Splitting& splitting, std::optional<double> penalty = {});

  /// May be called again to go on. The budget is what another method would take, in seconds on a
  /// nominal core: the solve counts as stalled once it is not on course to beat that.
  SolverEnding run(const Accuracy& accuracy, double budget, Monitor& monitor);

  [[nodiscard]] const Vector& projected() const { return projected_; }
  /// The gradient that the last fit balances.
  [[nodiscard]] const Vector& dual();
  [[nodiscard]] Index steps() const { return steps_; }

 private:
  void evaluate();
  /// About what the residual can change in the value and in the bound.
  [[nodiscard]] double error() const;
  [[nodiscard]] bool closes_gap(const Accuracy& accuracy);
  [[nodiscard]] bool is_hopeless(const Accuracy& accuracy, double budget, Monitor& monitor);
  bool adapt_penalty();
  bool jump();

  Splitting& splitting_;
  Vector state_;
  Vector projected_;
  Vector residual_;
  Vector dual_;
  std::optional<Anderson> anderson_;
  Index steps_ = 0;
  bool exactly_ = false;
  double residual_norm_ = 0;
  double primal_norm_ = 0;
  double dual_norm_ = 0;
  double first_primal_norm_;
  double first_dual_norm_;

  double penalty_;
  Index next_adaptation_;
  Vector last_primal_;  ///< At the last adaptation.
  Vector last_slack_;
  double last_residual_norm_ = 0;
  bool seems_infeasible_ = false;

  double incumbent_ = std::numeric_limits<double>::infinity();
  double jumped_to_ = std::numeric_limits<double>::infinity();
  Index next_rounding_;
  Index next_repeat_ = 0;

  Index next_bound_ = 0;
  std::vector<double> least_missing_;  ///< Over the assessments: the log of residual over aim.
};

}  // namespace planted
