#include "core/eigenvector.hpp"

#include <Spectra/SymEigsSolver.h>

#include <algorithm>

#include "core/random.hpp"

namespace planted {
namespace {

/// The matrix as Spectra wants it, scaled to about 1 and with the identity added. That changes no
/// eigenvector, and keeps the iteration from breaking down on a matrix of low rank.
struct Conditioned {
  using Scalar = double;

  const SymmetricOperator* matrix;
  double magnitude;
  Monitor* monitor;

  [[nodiscard]] std::int64_t rows() const { return matrix->size; }
  void perform_op(const double* vector, double* out) const {
    if (monitor->should_stop()) throw Cancelled();
    const std::vector<double> product = matrix->multiply({vector, vector + rows()});
    for (std::int64_t at = 0; at < rows(); ++at) out[at] = (product[at] / magnitude) + vector[at];
  }
};

}  // namespace

std::optional<std::vector<double>> top_eigenvector(const SymmetricOperator& matrix,
                                                   const LanczosRule& rule, Monitor& monitor) {
  if (matrix.size == 1) return std::vector{1.0};
  if (monitor.should_stop()) return {};
  RandomStream random({.seed = 0, .purpose = Purpose::starts});
  std::vector<double> start(matrix.size);
  for (double& entry : start) entry = random.uniform() - 0.5;
  double magnitude = 0;
  for (const double entry : matrix.multiply(start))
    magnitude = std::max(magnitude, std::abs(entry));
  if (magnitude == 0) return {};

  Conditioned conditioned{.matrix = &matrix, .magnitude = magnitude, .monitor = &monitor};
  Spectra::SymEigsSolver<Conditioned> solver(conditioned, 1,
                                             std::min(rule.basis_size, matrix.size));
  try {
    solver.init(start.data());
    if (solver.compute(Spectra::SortRule::LargestAlge, rule.most_restarts, rule.tolerance) == 0) {
      return {};
    }
  } catch (const Cancelled&) {
    return {};
  }
  const Eigen::MatrixXd vector = solver.eigenvectors();
  if (!vector.allFinite()) return {};
  return std::vector(vector.data(), vector.data() + matrix.size);
}

}  // namespace planted
