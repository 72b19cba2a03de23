#pragma once

#include <functional>
#include <limits>

#include "planted/tensor.hpp"

// Arithmetic on numbers that only their logarithms can hold.
namespace planted {

inline constexpr double log_of_zero = -std::numeric_limits<double>::infinity();

/// ln(exp(first) + exp(second)).
double log_add(double first, double second);

/// As log_binomial, in a time that does not grow with k.
double log_choose(Index n, Index k);

/// ln of the number of vectors with t entries of +1 or -1 among n, up to the vector's sign.
double log_sign_vectors(Index n, Index t);

/// The least positive value that is enough, to a relative tolerance. Larger values must be enough
/// too. The answer is 0 or infinite if every value or none is.
double least_enough(const std::function<bool(double)>& enough, double tolerance);

}  // namespace planted
