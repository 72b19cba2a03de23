#pragma once

#include "planted/tensor.hpp"

namespace planted {

inline constexpr int most_test_degree = 20;

/// The terms weight strength^d He_d(gain value / strength) / d!, for d from 1 to the
/// degree. They sum to the likelihood ratio of a normal mean, less 1, cut off at that degree.
struct HermiteSeries {
  int degree;
  double weight;
  double gain;
  double squared_strength;
};

/// Adds each value's terms of even and of odd degree to its sums. All three arrays have
/// vector_padding spare entries.
void add_hermite_terms(const HermiteSeries& series, const float* values, Index count, double* even,
                       double* odd);

}  // namespace planted
