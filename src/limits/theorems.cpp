#include "limits/theorems.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "limits/logarithms.hpp"

namespace planted {

double all_or_nothing_limit(const SpikeProblem& problem) {
  double log_spikes = problem.strength_has_sign() ? 0 : std::numbers::ln2;
  for (int factor = 0; factor < problem.factors(); ++factor)
    log_spikes += log_sign_vectors(problem.sizes[factor], problem.k[factor]);
  return std::sqrt(2 * log_spikes);
}

// The array holds at most snr^2 / 2 of information about the support.
FanoBound fano_bound(const SpikeProblem& problem, std::optional<double> snr) {
  const double entropy = log_choose(problem.sizes[0], problem.k[0]);
  const auto needed = [&](double chance) {
    return std::sqrt(2 * std::max(0.0, (chance * entropy) - std::numbers::ln2));
  };
  FanoBound bound{.snr_50 = needed(0.5), .snr_90 = needed(0.9)};
  if (snr) {
    const double information = (*snr * *snr / 2) + std::numbers::ln2;
    bound.success = information < entropy ? information / entropy : 1;
  }
  return bound;
}

std::optional<double> low_degree_closed_form(const SpikeProblem& problem, int degree) {
  const auto n = static_cast<double>(problem.sizes[0]);
  const auto k = static_cast<double>(problem.k[0]);
  const double p = problem.order;
  const double length = p * degree;
  if (degree < 1 || length > 2 * n) return {};
  const double dense = std::pow(n / length, p / 4);
  const double sparse =
      std::pow(k / length * (1 + std::abs(std::log(n * length / (k * k)) - 1)), p / 2);
  return std::exp2(-p) * std::sqrt(degree) * std::min(dense, sparse);
}

Guarantees guarantees_for(const SpikeProblem& problem, Index t, double flatness, double ratio) {
  constexpr double failure = 0.01;
  const auto n = static_cast<double>(problem.sizes[0]);
  const double p = problem.order;
  const double dilution = static_cast<double>(problem.k[0]) / static_cast<double>(t);
  const double scaling = std::pow(flatness, p) * std::sqrt(t) * std::pow(dilution, p / 2);
  const double rate = scaling * std::sqrt(std::exp2(p) * std::log(n));
  // One index cannot straddle two spikes, so t = 1 bears any ratio.
  const double gap = t == 1 ? 1 : ratio * std::pow(flatness, 2 * p);
  const double epsilon = std::pow(gap, -1 / (p - 1)) / 2;
  return {.theorem_1_rate = rate,
          .theorem_1_explicit = 8 * scaling * std::sqrt(std::log(2 * n / failure)),
          .theorem_2_rate = rate / epsilon,
          .theorem_2_epsilon = epsilon};
}

}  // namespace planted
