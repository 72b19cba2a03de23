#pragma once

#include <limits>
#include <vector>

#include "planted/problem.hpp"

namespace planted {

struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// What linear and separable quadratic constraints say of each variable. Only for scaling: no proof
/// rests on it.
std::vector<Range> implied_ranges(const Problem& problem);

/// Powers of two for the chosen variables that bring each polynomial's coefficients closest to one
/// size, in logarithms. The others get 0.
std::vector<int> balancing_exponents(const std::vector<Polynomial>& polynomials,
                                     const std::vector<bool>& chosen);

}  // namespace planted
