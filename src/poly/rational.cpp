#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/require.hpp"
#include "poly/terms.hpp"

namespace planted {
namespace {

constexpr long most_exponent = 5000;

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Removes a leading sign, and returns it.
int take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative ? -1 : 1;
}

mpq_class parse_decimal(std::string_view whole) {
  std::string_view text = whole;
  const int sign = take_sign(text);
  long exponent = 0;
  if (const auto mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view power = text.substr(mark + 1);
    const int power_sign = take_sign(power);
    require(all_digits(power), "'{}' is not a number", whole);
    const bool fits = std::from_chars(power.begin(), power.end(), exponent).ec == std::errc();
    require(fits && exponent <= most_exponent, "the exponent of {} is beyond {}", whole,
            most_exponent);
    exponent *= power_sign;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  require(all_digits(digits), "'{}' is not a number", whole);
  return sign * mpz_class(digits, 10) * power_of(10, exponent);
}

mpq_class parse_fraction(std::string_view text) {
  const auto slash = text.find('/');
  if (slash == std::string_view::npos) return parse_decimal(text);
  const mpq_class divisor = parse_decimal(text.substr(slash + 1));
  require(divisor != 0, "{} divides by zero", text);
  return parse_decimal(text.substr(0, slash)) / divisor;
}

}  // namespace

mpq_class power_of(int base, long exponent) {
  mpq_class power = 1;
  mpz_ui_pow_ui(exponent < 0 ? power.get_den_mpz_t() : power.get_num_mpz_t(), base,
                std::abs(exponent));
  return power;
}

Rational::Rational() : Rational(Fraction{}) {}
Rational::Rational(std::string_view text) : Rational(Fraction{parse_fraction(text)}) {}
Rational::Rational(Fraction value) : value_(std::make_shared<Fraction>(std::move(value))) {}

std::string Rational::text() const {
  return value_->exact.get_num().get_str() + '/' + value_->exact.get_den().get_str();
}

double Rational::rounded(int direction) const {
  constexpr double largest = std::numeric_limits<double>::max();
  const double truncated = std::clamp(value_->exact.get_d(), -largest, largest);
  if (cmp(value_->exact, truncated) * direction <= 0) return truncated;
  return std::nextafter(truncated, direction * std::numeric_limits<double>::infinity());
}

}  // namespace planted
