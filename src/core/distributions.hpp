#pragma once

// Tail chances are natural logarithms, since they underflow.
namespace planted {

/// Safe on any thread, unlike std::lgamma.
double log_gamma(double value);

double normal_density(double value);

/// ln P(N(0, 1) >= value).
double log_normal_tail(double value);

/// The inverse of log_normal_tail, for a finite logarithm below 0.
double normal_deviate(double log_tail);

}  // namespace planted
