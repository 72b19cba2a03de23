#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planted/control.hpp"
#include "planted/score.hpp"
#include "planted/spike.hpp"
#include "planted/tensor.hpp"

// Sparse principal components, each with a proof that it is the best or a bound on how far it could
// be from that (docs/sparse-pca.md).
namespace planted {

struct SparsePcaOptions {
  std::vector<Index> k = {};           ///< Required: variables in every component, or in each.
  std::optional<int> components = {};  ///< Default: one for each k.
  bool covariance = false;             ///< The table is a covariance, and not one sample per row.
  bool scale = false;                  ///< Give each variable that varies unit variance.
  bool scores = false;                 ///< Also return each sample's scores.
  /// A component is optimal once upper_bound - variance <= tolerance * variance. Where rounding
  /// errors could be larger than that, they take its place, up to 1e-6.
  double tolerance = 1e-9;
  /// Most nodes of branch and bound for each component. A large node counts as several.
  Index nodes = 100'000;
  std::uint64_t seed = 0;
  Control control = {};
};

/// A unit vector whose weight of largest magnitude is positive.
struct SparseComponent : Factor {
  /// Of the part of its scores that those of the components before do not predict.
  double variance = 0;
  double upper_bound = 0;     ///< After those components, no k variables have a larger `variance`.
  bool optimal = false;       ///< The two agree to within the tolerance.
  double gap = 0;             ///< 1 - variance / upper_bound.
  double variance_share = 0;  ///< Of the total variance. The shares add up to at most 1.
  double raw_variance = 0;    ///< Of its scores, with no regard to the other components.
  Index nodes = 0;            ///< Spent of the budget.
};

struct SparsePcaResult {
  Status status = Status::done;
  std::vector<SparseComponent> components;  ///< In the order found.
  Shape shape;
  SparsePcaOptions settings;  ///< As used: k has one entry per component.
  double total_variance = 0;
  Index missing = 0;   ///< Cells of a table of samples that were NaN, and took their column's mean.
  Index constant = 0;  ///< Variables without variance.
  /// For each variable of a table of samples. A score is the sum over the support of
  /// weight * (value - mean) / scale.
  std::vector<double> means;
  std::vector<double> scales;
  std::vector<double> scores;  ///< Samples by components in C order, if asked for.
  double seconds = 0;
};

/// The sample covariance divides by n - 1. Throws InputError.
[[nodiscard]] SparsePcaResult sparse_pca(const TableView& table, const SparsePcaOptions& options);

/// The scores of any samples of the same variables, on at most so many threads. Throws InputError.
[[nodiscard]] std::vector<double> project(const SparsePcaResult& result, const TableView& table,
                                          int threads = 0);

/// Compares with the spikes of the true covariance, whose shape the truth has. Throws InputError.
[[nodiscard]] Score score(const SparsePcaResult& result, const Truth& truth);

/// Throws InputError unless the truth describes samples of so many variables.
void check_samples_truth(const Truth& truth, Index variables);

}  // namespace planted
