#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "tensor/noise_model.hpp"

// The tests that draw new arrays.
namespace planted {

/// A spike, and a number that is the lower the worse noise explains it.
struct RankedSpike {
  Spike spike;
  double rank;
};

/// Searches a measured array whose noise has level 1.
using UnitSearch = std::function<RankedSpike(const Residual&)>;

struct TestedSpike {
  Spike spike;  ///< On the scale of the residual.
  double log_p_value;
  Null null;
};

class Resampler {
 public:
  /// A contraction of the noise varies `variance_factor` times as much as an entry.
  Resampler(const RecoverOptions& options, const NoiseJudge& judge, double variance_factor,
            Monitor& monitor)
      : options_(&options), judge_(&judge), variance_factor_(variance_factor), monitor_(&monitor) {}

  /// Finds and tests the next spike by the options' test. The p-value is for this one alone.
  TestedSpike find(const Residual& residual, const NoiseModel& noise, const UnitSearch& search);

 private:
  const RecoverOptions* options_;
  const NoiseJudge* judge_;
  double variance_factor_;
  Monitor* monitor_;
  std::uint32_t spikes_tested_ = 0;
  std::vector<double> shuffled_ranks_;  ///< The scores' law does not change from spike to spike.
};

}  // namespace planted
