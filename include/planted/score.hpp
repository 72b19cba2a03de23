#pragma once

#include <optional>
#include <vector>

#include "planted/recover.hpp"
#include "planted/simulate.hpp"

namespace planted {

/// How well one planted spike was recovered.
struct SpikeScore {
  std::optional<int> component;  ///< The found component paired with it, if one was left.
  bool exact = false;            ///< The supports are equal in every mode.
  double overlap = 0;            ///< Share of the planted indices that were found.
  double correlation = 0;        ///< |<planted, found>| per mode, at the worst mode.
};

struct Score {
  bool exact = false;              ///< Something was planted, and every spike is exact.
  std::vector<SpikeScore> spikes;  ///< In the truth's order.
};

/// Pairs found components with planted ones, closest first. Throws InputError if the shapes differ.
[[nodiscard]] Score score(const RecoverResult& result, const Truth& truth);

/// Throws InputError unless the truth describes an array of this shape.
void check_truth(const Truth& truth, const Shape& shape);

}  // namespace planted
