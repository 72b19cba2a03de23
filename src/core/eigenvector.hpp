#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/monitor.hpp"

namespace planted {

/// A symmetric matrix, given by its product with a vector.
struct SymmetricOperator {
  std::int64_t size;
  std::function<std::vector<double>(std::span<const double>)> multiply;
};

struct LanczosRule {
  std::int64_t basis_size;  ///< Products before each restart.
  std::int64_t most_restarts;
  double tolerance;  ///< On the residual, relative to the eigenvalue.
};

/// The unit eigenvector of the algebraically largest eigenvalue. Nothing if it has not converged
/// under the rule, or the monitor says stop.
std::optional<std::vector<double>> top_eigenvector(const SymmetricOperator& matrix,
                                                   const LanczosRule& rule, Monitor& monitor);

}  // namespace planted
