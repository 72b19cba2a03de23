#include "spike/tail_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/distributions.hpp"

namespace planted {
namespace {

/// On one support the maximum has a mean of at most the sum of the roots, and concentrates.
double log_concentration_bound(const SpikeProblem& problem, double value) {
  double mean = 0;
  for (const Index k : problem.k) mean += std::sqrt(problem.modes_per_factor() * k);
  return value > mean ? std::numbers::ln2 + log_normal_tail(value - mean) : 0;
}

/// The likelihood ratio of a spike with uniform random weights has mean 1 under noise. It is at
/// least the part that comes from caps of cosine c around the maximiser's factors, which by
/// Jensen's inequality is their measure times exp((value * product of c)^2 / 2). Any caps give a
/// bound, and those with squared sine (k - 1) / sharpness are near the best.
double log_mixture_bound(const SpikeProblem& problem, double value, double sharpness) {
  double log_measure = -std::numbers::ln2;
  double kept = value * value;
  for (const Index k : problem.k) {
    if (k == 1) continue;
    const double half = static_cast<double>(k - 1) / 2;
    const double squared_sine = 2 * half / sharpness;
    if (squared_sine >= 1) return 0;
    // The first term of the incomplete beta function's series.
    const double log_both_caps = (half * std::log(squared_sine)) + log_gamma(half + 0.5) -
                                 log_gamma(half + 1) - log_gamma(0.5);
    log_measure += problem.modes_per_factor() * log_both_caps;
    kept *= std::pow(1 - squared_sine, problem.modes_per_factor());
  }
  return -(kept / 2) - log_measure;
}

}  // namespace

double log_flat_bound(const SpikeProblem& problem, double value) {
  return problem.log_candidates() + std::numbers::ln2 + log_normal_tail(value);
}

double log_free_bound(const SpikeProblem& problem, double value) {
  double bound = log_concentration_bound(problem, value);
  for (const double share : {1.0, 0.8, 0.6, 0.4}) {
    if (value > 0)
      bound = std::min(bound, log_mixture_bound(problem, value, share * value * value));
  }
  return problem.log_supports() + bound;
}

double log_search_bound(const SpikeProblem& problem, double flat_value, double free_value) {
  return std::numbers::ln2 +
         std::min(log_flat_bound(problem, flat_value), log_free_bound(problem, free_value));
}

double log_size_price(Index size, Index k) {
  if (size == 1) return 0;
  if (k == size) return std::log(4.0);
  // The terms 1 / k below n sum to at most 1 + ln(n - 1).
  return std::log(static_cast<double>(k) * (1 + std::log(size - 1)) * 4 / 3);
}

double log_size_price(const SpikeProblem& problem) {
  double sum = 0;
  for (int factor = 0; factor < problem.factors(); ++factor) {
    sum += log_size_price(problem.sizes[factor], problem.k[factor]);
  }
  return sum;
}

}  // namespace planted
