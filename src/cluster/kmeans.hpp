#pragma once

#include <cstdint>
#include <vector>

#include "core/dense.hpp"

namespace planted {

/// Labels from 0 to k - 1 with a low sum of squares. Each point is a row.
std::vector<int> kmeans_labels(const Matrix& points, int k, std::uint64_t seed);

}  // namespace planted
