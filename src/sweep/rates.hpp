#pragma once

#include <span>

#include "planted/sweep.hpp"

// What successes and failures say about a chance of success.
namespace planted {

/// Wilson's score interval.
SweepEstimate success_rate(Index successes, Index trials);

struct RatePoint {
  double signal;  ///< Positive.
  Index successes;
  Index trials;
};

/// The signal at which a logistic curve in its logarithm reaches this rate, with the interval from
/// the profile likelihood. Nothing unless the points, which ascend, cross the rate.
std::optional<SweepEstimate> crossing(std::span<const RatePoint> points, double rate);

}  // namespace planted
