#include "limits/logarithms.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/counting.hpp"

namespace planted {
namespace {

/// ln x! - (x ln x - x), by Stirling's series.
double stirling_rest(double x) {
  const double step = 1 / (x * x);
  return (std::log(2 * std::numbers::pi * x) / 2) +
         (((1.0 / 12) - (step * ((1.0 / 360) - (step / 1260)))) / x);
}

}  // namespace

double log_add(double first, double second) {
  constexpr double lost_in_rounding = 40;
  const auto [smaller, larger] = std::minmax(first, second);
  if (smaller <= larger - lost_in_rounding) return larger;
  return larger + std::log1p(std::exp(smaller - larger));
}

double log_choose(Index n, Index k) {
  constexpr Index most_summed = 16;
  if (std::min(k, n - k) <= most_summed) return log_binomial(n, k);
  const auto all = static_cast<double>(n);
  const auto few = static_cast<double>(std::min(k, n - k));
  return (few * std::log(all / few)) - ((all - few) * std::log1p(-few / all)) + stirling_rest(all) -
         stirling_rest(few) - stirling_rest(all - few);
}

double log_sign_vectors(Index n, Index t) {
  return log_choose(n, t) + (static_cast<double>(t - 1) * std::numbers::ln2);
}

double least_enough(const std::function<bool(double)>& enough, double tolerance) {
  double low = -16;
  double high = 112;
  if (enough(std::exp(low))) return 0;
  if (!enough(std::exp(high))) return std::numeric_limits<double>::infinity();
  while (high - low > tolerance) {
    const double middle = (low + high) / 2;
    (enough(std::exp(middle)) ? high : low) = middle;
  }
  return std::exp(high);
}

}  // namespace planted
