#pragma once

#include <vector>

#include "planted/limits.hpp"

namespace planted::testing {

struct WeightedVector {
  Factor vector;
  double chance;
};

/// Every vector that the prior can give, the empty one included.
std::vector<WeightedVector> every_draw(Index n, Index k, Prior prior);

}  // namespace planted::testing
