#pragma once

#include <gmpxx.h>

#include <optional>

// Between floating-point numbers and simple exact ones.
namespace planted {

/// Of a number other than zero, however large or small.
double log2_size(const mpq_class& number);

/// The nearest multiple of the step.
mpq_class round_to(const mpq_class& number, const mpq_class& step);

/// A short decimal that is at most the number, and within about `slack` of it.
mpq_class decimal_below(const mpq_class& number, const mpq_class& slack);

/// The first continued fraction within the tolerance, unless its denominator is so large that this
/// could be chance.
std::optional<mpq_class> simple_fraction(double number, double tolerance);

}  // namespace planted
