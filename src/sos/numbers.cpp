#include "sos/numbers.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "poly/terms.hpp"

namespace planted {
namespace {

mpq_class floor_to(const mpq_class& number, const mpq_class& step) {
  const mpq_class steps = number / step;
  mpz_class whole;
  mpz_fdiv_q(whole.get_mpz_t(), steps.get_num_mpz_t(), steps.get_den_mpz_t());
  return whole * step;
}

}  // namespace

double log2_size(const mpq_class& number) {
  long top = 0;
  long bottom = 0;
  const double ratio = mpz_get_d_2exp(&top, number.get_num_mpz_t()) /
                       mpz_get_d_2exp(&bottom, number.get_den_mpz_t());
  return std::log2(std::abs(ratio)) + static_cast<double>(top - bottom);
}

mpq_class round_to(const mpq_class& number, const mpq_class& step) {
  return floor_to(number + (step / 2), step);
}

mpq_class decimal_below(const mpq_class& number, const mpq_class& slack) {
  const double digits = log2_size(slack) * std::numbers::ln2 / std::numbers::ln10;
  return floor_to(number, power_of(10, static_cast<long>(std::floor(digits))));
}

std::optional<mpq_class> simple_fraction(double number, double tolerance) {
  // A random number is within the tolerance of a denominator up to q with chance 0.6 q^2 tolerance.
  const double largest = std::sqrt(0.1 / tolerance);
  if (!std::isfinite(number)) return {};
  double rest = number;
  std::pair<double, double> fraction{1, 0};
  std::pair<double, double> before{0, 1};
  while (true) {
    const double whole = std::floor(rest);
    before = std::exchange(fraction, {(whole * fraction.first) + before.first,
                                      (whole * fraction.second) + before.second});
    const auto [top, bottom] = fraction;
    if (!(bottom <= largest)) return {};
    if (std::abs((top / bottom) - number) <= tolerance) return mpq_class(top) / mpq_class(bottom);
    rest = 1 / (rest - whole);
  }
}

}  // namespace planted
