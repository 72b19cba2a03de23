#pragma once

#include <cstdint>
#include <vector>

#include "planted/simulate.hpp"

namespace planted {

struct SimulateSamplesOptions {
  Index n = 0;  ///< Required: samples.
  Index d = 0;  ///< Required: variables.
  Index k = 0;  ///< Required: variables in each spike. No two spikes share one.
  /// One per spike: the variance that it adds along its direction. Empty gives pure noise.
  std::vector<double> strengths = {};
  double flatness = 1;  ///< A >= 1: every weight has 1/A <= sqrt(k) |weight| <= A.
  Precision precision = Precision::float32;
  std::uint64_t seed = 0;
  Control control = {};  ///< A simulation that is cut short has no entries.
};

struct SimulatedSamples {
  Status status = Status::done;
  Tensor samples;  ///< n by d.
  Truth truth;     ///< The spikes of the covariance, which is d by d.
  SimulateSamplesOptions settings;
  double seconds = 0;
};

/// Draws from N(0, I + sum of strength x x'), with a sparse unit vector x for each strength.
/// Throws InputError.
[[nodiscard]] SimulatedSamples simulate_samples(const SimulateSamplesOptions& options);

}  // namespace planted
