#pragma once

#include <span>
#include <vector>

#include "pca/reduced_matrix.hpp"
#include "pca/scan_kernels.hpp"

namespace planted {

/// Bounds on the eigenvector x of any block of B with an eigenvalue above the threshold t, scaled
/// so that its largest magnitude is 1. It obeys (t - B_ii) |x_i| <= sum of |B_ij| |x_j| over the
/// block's other indices, so caps on those give a cap on x_i. Once every cap is below 1 there is no
/// such block. This is Gershgorin's bound under the best scaling of the variables.
class EntryCaps {
 public:
  /// For blocks of this side, which is at least 2 and less than the matrix's.
  EntryCaps(ReducedMatrix& matrix, Index side, Vector caps, WorkMeter& meter);

  [[nodiscard]] const Vector& caps() const { return caps_; }

  /// Lowers the caps while that pays.
  void tighten();
  /// The places at which x could be 1, likeliest first. Every such block holds one of them.
  [[nodiscard]] const std::vector<Index>& peaks() const { return peaks_; }

  /// Fixing the first peak leaves the other entries of x as they are, but may take away the
  /// largest. The caps still hold then, if they are multiplied by this.
  [[nodiscard]] double stretch_without_peak();
  /// Leaves the first peak out of all blocks from now on. Returns the variables that could be in
  /// one with it.
  std::vector<Index> split_off_peak();
  /// The variables that could be in one.
  [[nodiscard]] std::vector<Index> remaining() const;

 private:
  /// A row's side - 1 largest summands, when it was last scanned.
  struct RowTotal {
    double sum = 0;
    double least = 0;
    Index first = -1;  ///< Where they are kept.
  };

  double scan(double* entries, const Vector& caps, std::span<Summand> largest);
  void cap_without_rows();
  std::span<const Summand> cap_by_row(Index place);
  void sweep();
  [[nodiscard]] double surplus(Index place) const;
  bool admit_beside(Index peak, double spare, std::vector<char>& admitted);

  ReducedMatrix* matrix_;
  WorkMeter* meter_;
  Index others_;  ///< side - 1.
  Vector caps_;
  std::vector<RowTotal> totals_;
  std::vector<Summand> summands_;
  std::vector<Summand> farthest_;  ///< The largest reach_j cap_j.

  std::vector<Index> peaks_;
};

}  // namespace planted
