#include "spike/spectral.hpp"

#include <Spectra/SymEigsSolver.h>

#include <algorithm>

#include "spike/power.hpp"

namespace planted {
namespace {

/// An unfolding's Gram matrix, as Spectra wants it. Adding the identity changes no eigenvector, and
/// keeps the iteration from breaking down on data of low rank.
struct Gram {
  using Scalar = double;

  const Fibres* fibres;
  Index first_row;
  Monitor* monitor;

  [[nodiscard]] Index rows() const { return fibres->length(); }
  void perform_op(const double* vector, double* out) const {
    if (monitor->should_stop()) throw Cancelled();
    fibres->multiply_gram(first_row, vector, out);
    for (Index at = 0; at < rows(); ++at) out[at] += vector[at];
  }
};

std::optional<Factor> leading_entries(Gram gram, Index count) {
  constexpr Index basis_size = 12;
  constexpr Index most_restarts = 6;
  constexpr double tolerance = 0.02;
  Spectra::SymEigsSolver<Gram> solver(gram, 1, std::min(basis_size, gram.rows()));
  solver.init();
  if (solver.compute(Spectra::SortRule::LargestAlge, most_restarts, tolerance) == 0) return {};
  const Eigen::MatrixXd vector = solver.eigenvectors();
  if (!vector.allFinite()) return {};
  return largest_entries({vector.data(), vector.data() + gram.rows()}, count);
}

}  // namespace

std::optional<std::vector<Factor>> spectral_start(const Table& table, const Problem& problem,
                                                  Monitor& monitor) try {
  const auto longest = std::ranges::max_element(problem.sizes) - problem.sizes.begin();
  std::vector<Factor> start(problem.factors(), {.support = {0}, .weights = {1}});
  for (int factor = 0; factor < problem.factors(); ++factor) {
    // The general model's climb first works out the longest factor from the others.
    if (problem.sizes[factor] == 1 || (!problem.symmetric() && factor == longest)) continue;
    const auto entries = leading_entries(
        {&table.fibres(factor), table.first_unfolding_row(), &monitor}, problem.k[factor]);
    if (!entries) return {};
    start[factor] = *entries;
  }
  return start;
} catch (const Cancelled&) {
  return {};
}

}  // namespace planted
