#pragma once

#include <span>
#include <vector>

#include "planted/spike.hpp"
#include "tensor/residual.hpp"

namespace planted {

/// Entries of the user's array from which its noise level is judged: all of a small array, and a
/// fixed random sample of a large one. In the symmetric model each is the mean over the orders of a
/// cell's indices, rescaled to the variance of one unsymmetrised entry. That holds whether or not
/// the array was symmetrised beforehand.
class NoiseSample {
 public:
  NoiseSample(const Residual& residual, bool symmetric);

  /// median |entry| / 0.6745, outside the spikes' blocks unless they cover most of the sample.
  [[nodiscard]] double sigma(std::span<const Spike> spikes = {}) const;

  /// A rougher level for data that is mostly zero.
  [[nodiscard]] double root_mean_square() const;

  /// Whether reordering a cell's indices changes no sampled entry beyond float rounding.
  [[nodiscard]] bool symmetric_data() const { return symmetric_data_; }

 private:
  int order_;
  std::vector<Cell> cells_;
  std::vector<double> magnitudes_;
  bool symmetric_data_ = false;
};

}  // namespace planted
