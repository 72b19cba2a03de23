#pragma once

#include <array>
#include <span>
#include <vector>

#include "coordinate/edges.hpp"

namespace planted {

/// What makes a block's values stand out.
enum class ValueRule {
  higher,  ///< They are higher than others.
  any,     ///< They are larger in magnitude, or lean to one sign.
};

/// How an edge's value ranks, as two scores that are about N(0, 1) or narrower under the null. The
/// first counts upwards only; the second, which is 0 unless signs are mixed, counts both ways.
using ValueScore = std::array<float, 2>;

/// One per edge, or none if all values are equal. Ranks bound what one heavy entry can add. They
/// are taken among edges of like rate, since counts are higher among hubs, and no slice is left
/// with a scale or a level of its own.
std::vector<ValueScore> score_values(const EdgeSet& edges, std::span<const float> log_rates,
                                     ValueRule rule, Monitor& monitor);

}  // namespace planted
