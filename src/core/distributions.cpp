#include "core/distributions.hpp"

#include <cmath>
#include <numbers>

namespace planted {
namespace {

double log_normal_density(double value) {
  return -((value * value) + std::log(2 * std::numbers::pi)) / 2;
}

}  // namespace

double log_gamma(double value) {
  int sign = 0;
  return lgamma_r(value, &sign);
}

double normal_density(double value) { return std::exp(log_normal_density(value)); }

double log_normal_tail(double value) {
  if (value < 30) return std::log(std::erfc(value / std::numbers::sqrt2) / 2);
  // Mills' series, cut where it still bounds the tail from above.
  const double step = 1 / (value * value);
  return log_normal_density(value) - std::log(value) + std::log1p(step * ((3 * step) - 1));
}

double normal_deviate(double log_tail) {
  if (log_tail > -std::numbers::ln2)
    return -normal_deviate(std::log(-std::expm1(log_tail)) - 1e-15);
  // The logarithm is concave, so Newton's method descends from this upper bound.
  double value = std::sqrt(-2 * (log_tail + std::numbers::ln2));
  for (int round = 0; round < 5; ++round) {
    const double reached = log_normal_tail(value);
    value += (reached - log_tail) * std::exp(reached - log_normal_density(value));
  }
  return value;
}

}  // namespace planted
