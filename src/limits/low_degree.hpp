#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "planted/limits.hpp"
#include "spike/problem.hpp"

namespace planted {

inline constexpr int most_norm_degree = 100'000;

/// The logarithms of the expected numbers of j-sets that lie in both of two supports drawn from the
/// prior, for j from 0 to `most`, or as far as there can be any.
std::vector<double> log_shared_sets(Index n, Index k, Prior prior, Index most);

/// The advantage of the best polynomial test in the symmetric model: the sum, over d from 1 to the
/// degree, of snr^2d / d! E <x, x'>^pd, for independent draws x and x' from the prior.
class LowDegreeNorm {
 public:
  /// Takes time in proportion to p D min(p D, k), with n in place of k for Prior::bernoulli. If the
  /// monitor stops it, the degree is lower.
  LowDegreeNorm(const SpikeProblem& problem, Prior prior, int degree, Monitor& monitor);

  [[nodiscard]] int degree() const { return static_cast<int>(log_coefficients_.size()); }
  [[nodiscard]] double log_advantage(double snr) const;
  /// The strength at which the advantage is 1; infinite if it is always 0.
  [[nodiscard]] double threshold() const;

 private:
  std::vector<double> log_coefficients_;  ///< Of snr^2, snr^4 and so on.
};

}  // namespace planted
