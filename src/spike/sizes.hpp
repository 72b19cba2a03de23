#pragma once

#include <span>

#include "planted/tensor.hpp"

namespace planted {

/// How many indices of a factor carry signal, given each one's contraction with the other factors
/// and the standard deviation of the noise in that. At least 1.
Index choose_size(std::span<const double> slope, double noise, bool nonnegative);

}  // namespace planted
