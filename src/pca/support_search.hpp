#pragma once

#include <cstdint>
#include <vector>

#include "pca/covariance_matrix.hpp"
#include "spike/power.hpp"

namespace planted {

/// Looks for the k variables whose block has the largest eigenvalue, and keeps the best so far.
class SupportSearch {
 public:
  /// Starts from the largest variances, so that there is always an answer.
  SupportSearch(const CovarianceMatrix& covariance, Index k, Monitor& monitor);

  [[nodiscard]] Index k() const { return problem_.k[0]; }
  /// The top eigenpair of the best block.
  [[nodiscard]] const Spike& best() const { return best_; }

  /// Fills up at most k ascending variables, and climbs from there.
  void improve_from(std::vector<Index> support);
  /// Climbs from each of these variables that is new to this and not in the best support.
  void follow(Variables leads);
  /// The beam search of `recover`, among at most `width` promising variables.
  void run_beam(Index width, double work, std::uint64_t seed);

  /// Climbs from the top eigenvector of the whole matrix, and returns the upper bound that it
  /// gives. Infinity if the matrix is too large.
  double use_spectrum();

 private:
  double use_top_eigenvalue();
  [[nodiscard]] Spike fit(std::vector<Index> support) const;
  [[nodiscard]] Spike climbed_from(std::vector<Index> support) const;
  [[nodiscard]] std::vector<Index> promising(Index width) const;

  const CovarianceMatrix* covariance_;
  Monitor* monitor_;
  SpikeProblem problem_;
  Gradient gradient_;
  Spike best_;
  std::vector<bool> followed_;
};

}  // namespace planted
