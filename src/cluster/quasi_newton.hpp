#pragma once

#include <functional>

#include "core/dense.hpp"

namespace planted {

/// BFGS on a function that changes a little between calls, so that its curvature is worth keeping.
class QuasiNewton {
 public:
  /// Returns the value at a point, and writes the gradient.
  using Function = std::function<double(const Vector&, Vector&)>;

  /// Stops once a step promises less than the tolerance, or at about that many evaluations. The
  /// last evaluation is at the point that it leaves.
  void minimise(const Function& function, Vector& point, double tolerance, int evaluations);

 private:
  Matrix inverse_;  ///< Of the Hessian; empty while nothing is known.
};

}  // namespace planted
