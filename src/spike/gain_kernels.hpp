#pragma once

#include <algorithm>

#include "planted/tensor.hpp"

// Vector passes over the extensions of a sparse vector. Each covers the indices [begin, end) of
// padded vectors.
namespace planted {

/// Adding index j with sign s raises the form by even[j] + s * odd[j]. Null stands for zeros.
struct Extensions {
  const float* odd = nullptr;
  const float* even = nullptr;

  [[nodiscard]] float gain(Index index, int sign) const {
    return (even == nullptr ? 0 : even[index]) +
           (odd == nullptr ? 0 : static_cast<float>(sign) * odd[index]);
  }
  /// The sign that raises direction * form the more; + on a tie.
  [[nodiscard]] int better_sign(Index index, int direction) const {
    return odd != nullptr && static_cast<float>(direction) * odd[index] < 0 ? -1 : 1;
  }
};

/// A hinge at `level` that is rounded within `reach` of it, as a quick stand-in for ln(1 + exp(x)).
struct SoftHinge {
  float level = 0;
  float reach = 1;

  [[nodiscard]] float operator()(float value) const {
    const float rise = std::max(0.0F, value - level + reach);
    const float bend = std::min(rise, 2 * reach);
    return (rise - bend) + (bend * bend / (4 * reach));
  }
};

/// gains[j] = the rise in direction * form with the better sign. Returns the largest.
float best_gains(Extensions extensions, int direction, Index begin, Index end, float* gains);

/// Lists in ascending order the j with values[j] + bonus[j] >= threshold, and returns their count.
/// The bonus may be null.
Index indices_reaching(const float* values, const float* bonus, float threshold, Index begin,
                       Index end, Index* found);

/// The sum of max(values[j] - level, 0) over [0, end).
float sum_of_excess(const float* values, float level, Index end);

/// The sum of hinge(values[j]) over [0, end).
float sum_of_hinges(const float* values, SoftHinge hinge, Index end);

}  // namespace planted
