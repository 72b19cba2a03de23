#pragma once

#include <cstdint>
#include <vector>

#include "planted/control.hpp"
#include "planted/spike.hpp"
#include "planted/tensor.hpp"

namespace planted {

enum class Precision { float32, float64 };

struct SimulateTensorOptions {
  Shape shape = {};           ///< Required; order 2 to 6.
  std::vector<Index> k = {};  ///< Required; one number for all modes, or one each.
  /// One per spike, in the units of the entries. Empty gives pure noise.
  std::vector<double> strengths = {};
  Model model = Model::automatic;
  double sigma = 1;  ///< Standard deviation of the Gaussian noise; 0 for none.
  /// A >= 1: every weight has 1/A <= sqrt(k) |weight| <= A, so that 1 is flat.
  double flatness = 1;
  bool random_signs = true;      ///< Otherwise all weights are positive.
  Index overlap = 0;             ///< Indices per mode that a spike shares with the one before it.
  bool symmetric_noise = false;  ///< Average the array over all orders of its modes.
  Precision precision = Precision::float32;
  std::uint64_t seed = 0;
  Control control = {};  ///< A simulation that is cut short has no entries.
};

/// What was planted in an array.
struct Truth {
  Shape shape;
  std::vector<Spike> components;
};

struct SimulatedTensor {
  Status status = Status::done;
  Tensor tensor;
  Truth truth;
  /// The options as used: the model is decided, and k has one entry per factor.
  SimulateTensorOptions settings;
  double seconds = 0;
};

/// Plants sparse spikes in Gaussian noise. Throws InputError.
[[nodiscard]] SimulatedTensor simulate_tensor(const SimulateTensorOptions& options);

}  // namespace planted
