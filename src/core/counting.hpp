#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace planted {

constexpr std::int64_t factorial(std::int64_t n) {
  std::int64_t product = 1;
  for (std::int64_t factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t piece) {
  return (amount + piece - 1) / piece;
}

/// ln C(n, k) for 0 <= k <= n, as a running sum: differences of lgamma cancel at large n.
inline double log_binomial(std::int64_t n, std::int64_t k) {
  double sum = 0;
  for (std::int64_t taken = 0; taken < std::min(k, n - k); ++taken) {
    sum += std::log(static_cast<double>(n - taken) / static_cast<double>(taken + 1));
  }
  return sum;
}

}  // namespace planted
