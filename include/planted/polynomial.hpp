#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace planted {

struct Fraction;
struct Term;

/// An exact number of any size. Copies are cheap.
class Rational {
 public:
  Rational();
  /// An integer, a decimal such as "-2.5e-3" or a fraction such as "1/3". Throws InputError.
  explicit Rational(std::string_view text);
  explicit Rational(Fraction value);

  [[nodiscard]] std::string text() const;  ///< "p/q" in lowest terms, with q >= 1.
  /// The nearest double on the side of `direction`'s sign, so that a bound stays a bound.
  [[nodiscard]] double rounded(int direction) const;
  [[nodiscard]] const Fraction& value() const { return *value_; }

 private:
  std::shared_ptr<const Fraction> value_;
};

/// A sparse polynomial with exact coefficients, in variables numbered from 0. It never changes, so
/// copies are cheap.
class Polynomial {
 public:
  Polynomial();
  // Constants convert by themselves, so that 1 - 2 * x reads as it should.
  Polynomial(const Rational& constant);
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Polynomial(Number constant) : Polynomial(exactly(constant)) {}
  /// The terms are in order and distinct, and none is zero.
  explicit Polynomial(std::vector<Term> terms);

  [[nodiscard]] static Polynomial variable(int number);

  [[nodiscard]] int degree() const;  ///< 0 for every constant.
  [[nodiscard]] bool is_zero() const;
  [[nodiscard]] const std::vector<Term>& terms() const { return *terms_; }

 private:
  [[nodiscard]] static Rational exactly(long double number);

  std::shared_ptr<const std::vector<Term>> terms_;
};

[[nodiscard]] Polynomial operator+(const Polynomial& left, const Polynomial& right);
[[nodiscard]] Polynomial operator-(const Polynomial& left, const Polynomial& right);
[[nodiscard]] Polynomial operator-(const Polynomial& operand);
[[nodiscard]] Polynomial operator*(const Polynomial& left, const Polynomial& right);
/// The divisor is a constant other than zero.
[[nodiscard]] Polynomial operator/(const Polynomial& dividend, const Polynomial& divisor);
[[nodiscard]] Polynomial pow(const Polynomial& base, int exponent);
/// Far faster than adding many parts one by one.
[[nodiscard]] Polynomial sum(const std::vector<Polynomial>& parts);
[[nodiscard]] bool operator==(const Polynomial& left, const Polynomial& right);

/// The numbers of the variables that occur, ascending.
[[nodiscard]] std::vector<int> variables_in(std::span<const Polynomial> polynomials);
/// Gives variable i the number numbers[i].
[[nodiscard]] Polynomial renumbered(const Polynomial& polynomial, std::span<const int> numbers);

}  // namespace planted
