#pragma once

#include "spike/problem.hpp"

// Bounds on the chance that unit Gaussian noise contracts to `value` or more with some candidate of
// a problem, as natural logarithms. They hold however a candidate was found, and may exceed 0.
namespace planted {

/// For candidates whose weights have one magnitude.
double log_flat_bound(const SpikeProblem& problem, double value);

/// For any weights.
double log_free_bound(const SpikeProblem& problem, double value);

/// The better of the two, which costs a factor of 2.
double log_search_bound(const SpikeProblem& problem, double flat_value, double free_value);

/// The further factor for choosing k from the data. It is one over a share of the chance that
/// falls as 1 / k, with a quarter set aside for a dense factor.
double log_size_price(Index size, Index k);
double log_size_price(const SpikeProblem& problem);

}  // namespace planted
