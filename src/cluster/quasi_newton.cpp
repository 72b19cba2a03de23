#include "cluster/quasi_newton.hpp"

#include <algorithm>

namespace planted {

void QuasiNewton::minimise(const Function& function, Vector& point, double tolerance,
                           int evaluations) {
  constexpr int most_retreats = 12;
  Vector gradient;
  Vector next_gradient;
  double value = function(point, gradient);
  for (int used = 1; used < evaluations;) {
    const bool is_blind = inverse_.size() == 0;
    Vector step = is_blind ? Vector(-gradient.normalized() * point.norm()) : -inverse_ * gradient;
    if (!is_blind && -step.dot(gradient) < tolerance) return;
    step *= std::min(1.0, point.norm() / (2 * step.norm()));
    for (int retreats = 0;; ++retreats) {
      const double next = function(point + step, next_gradient);
      const double promised = -step.dot(gradient);
      ++used;
      if (next <= value - (1e-4 * promised)) {
        value = next;
        break;
      }
      if (retreats == most_retreats) {
        inverse_.resize(0, 0);
        function(point, gradient);
        return;
      }
      // To the minimum of the parabola through what is known.
      step *= std::max(0.1, promised / (2 * (next - value + promised)));
    }
    point += step;
    const Vector change = next_gradient - gradient;
    gradient = next_gradient;
    const double curvature = step.dot(change);
    if (!(curvature > 1e-8 * step.norm() * change.norm())) {
      inverse_ *= 2;
      continue;
    }
    if (is_blind)
      inverse_ = Matrix::Identity(step.size(), step.size()) * (curvature / change.squaredNorm());
    const Vector image = inverse_ * change;
    const Vector mixed = (step * ((1 + (change.dot(image) / curvature)) / 2) - image) / curvature;
    inverse_.noalias() += step * mixed.transpose();
    inverse_.noalias() += mixed * step.transpose();
  }
}

}  // namespace planted
