#include "verify/rounding_error.hpp"

#include <cmath>

namespace planted {

// A Cholesky factorisation that completes is exact for a matrix within (n + 1) u trace of the one
// given (Higham, Accuracy and Stability of Numerical Algorithms, theorem 10.3).
double eigenvalue_floor(const Matrix& symmetric) {
  constexpr double none = -std::numeric_limits<double>::infinity();
  if (!symmetric.allFinite()) return none;
  const auto side = static_cast<double>(symmetric.rows());
  const double size = (side * symmetric.lpNorm<Eigen::Infinity>()) + 1e-290;
  const double shift = eigenvalues(symmetric).minCoeff() - (rounding_error(8 * side) * size);
  Matrix shifted = symmetric;
  shifted.diagonal().array() -= shift;
  const double error = rounding_error(side + 4) * (shifted.trace() + std::abs(shift));
  return cholesky(std::move(shifted)) && std::isfinite(error) ? shift - error : none;
}

}  // namespace planted
