#pragma once

#include "sos/attempt.hpp"

namespace planted {

/// The best of what the attempts at a problem have given. Values are in the problem's own units.
class Findings {
 public:
  /// The problem, the monitor and the attempts outlive this.
  Findings(const Problem& problem, Monitor& monitor) : problem_(problem), monitor_(monitor) {}

  /// For the first attempt at a relaxation that may be stronger than those before.
  void begin_relaxation(Attempt& attempt);
  /// Keeps the attempt's points, and the certificate, if they are better. Nothing counts as proved
  /// unless the checker accepts it. Returns whether the certificate was kept.
  bool take(Attempt& attempt, std::optional<SosCertificate> certificate);
  /// Also weighs the attempt's estimate.
  void take_bound(Attempt& attempt, std::optional<SosCertificate> certificate);

  /// The attempt that the result describes.
  [[nodiscard]] Attempt& chosen() const { return *chosen_; }
  [[nodiscard]] const std::optional<double>& bound() const { return bound_; }
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  /// Of the relaxation.
  [[nodiscard]] std::optional<double> likely_value() const;
  /// Whether no relaxation could give more.
  [[nodiscard]] bool is_settled() const;
  /// Whether no other frame could give more.
  [[nodiscard]] bool is_sharp() const;

  [[nodiscard]] SosResult result(const SosOptions& options) const;

 private:
  [[nodiscard]] Goal goal() const { return problem_.objective.goal; }
  [[nodiscard]] int sign() const { return goal() == Goal::maximize ? -1 : 1; }
  [[nodiscard]] bool is_attained() const;
  [[nodiscard]] bool has_counterexample() const;
  void take_points(const Attempt& attempt);

  const Problem& problem_;
  Monitor& monitor_;
  Attempt* chosen_ = nullptr;
  std::optional<SosCertificate> certificate_;
  std::optional<double> bound_;
  std::optional<double> estimate_;
  bool estimate_is_current_ = false;  ///< Whether it is of the strongest relaxation tried.
  std::vector<Point> points_;
};

}  // namespace planted
