#pragma once

#include <vector>

#include "planted/tensor.hpp"

namespace planted {

/// The sign vectors with t non-zeros that have one inner product, up to sign, with a flat unit
/// vector that has k.
struct OverlapClass {
  double log_count;  ///< A vector and its negative count once.
  double cosine;
  Index shared;  ///< The commonest number of indices that lie in the flat vector's support.
};

/// Every class if t <= steps / 2. Otherwise at most steps + 1, which stand for those between them
/// and lie closest together where the overlap is greatest.
std::vector<OverlapClass> overlap_classes(Index n, Index k, Index t, int steps);

}  // namespace planted
