#pragma once

#include <span>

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
  double log_bound = 0;  ///< The logarithm of a p-value, before that is capped at 1.
  Null null = Null::gaussian;
  NoiseModel noise = {};  ///< Against which the spike was weighed.
  bool stray = false;     ///< An entry or two in the block dwarf the rest.
  bool rounding = false;  ///< The spike is no more than the error in those whose blocks it lies in.
};

/// Weighs one spike, however it was found, by the union bound.
class Examiner {
 public:
  /// The array holds the spike and the others.
  Examiner(const TensorView& data, std::span<const Spike> others, const SpikeProblem& model,
           const Spike& spike, const NoiseJudge& judge, const Freedom& freedom, Monitor& monitor);

  /// For noise that was judged without the spike.
  [[nodiscard]] Evidence against(const NoiseModel& noise) const;

  /// For noise that was judged with it. Unless that is plain, it is judged again outside the block.
  [[nodiscard]] Evidence within(const NoiseModel& noise) const;

 private:
  [[nodiscard]] Residual outside() const;
  [[nodiscard]] double log_loud_slices_bound(const NoiseModel& noise, int mode) const;
  [[nodiscard]] double value_in_other_blocks(const NoiseModel& noise, double value) const;
  [[nodiscard]] double log_price() const;

  Residual residual_;
  std::span<const Spike> others_;
  SpikeProblem sized_;
  const Spike* spike_;
  const NoiseJudge* judge_;
  const Freedom* freedom_;
  Monitor* monitor_;
};

/// The share of a spike's sum of squares that lies in another's block.
double share_inside(const Spike& spike, const Spike& other, int order);

}  // namespace planted
