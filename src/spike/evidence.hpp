#pragma once

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/problem.hpp"
#include "tensor/noise_model.hpp"

namespace planted {

/// What a search was free to choose, beyond a support and its weights.
struct Freedom {
  bool sizes = false;
  int models = 1;
  /// How much more a contraction of the noise can vary than an entry, for want of independence.
  double variance_factor = 1;
};

struct Evidence {
  double log_bound = 0;  ///< Not capped at 0.
  Null null = Null::gaussian;
};

/// Judges a residual's noise again outside a spike's block, unless it is plain as it is or the
/// block leaves too little. In both functions the problem has the spike's sizes.
NoiseModel noise_around(const Residual& residual, const NoiseModel& noise, const NoiseJudge& judge,
                        const SpikeProblem& sized, const Spike& spike);

/// The union bound for a spike, however it was found, in a residual that holds it and this noise.
Evidence weigh(const Residual& residual, const NoiseModel& noise, const NoiseJudge& judge,
               const SpikeProblem& sized, const Spike& spike, const Freedom& freedom,
               Monitor& monitor);

}  // namespace planted
