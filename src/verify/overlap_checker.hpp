#pragma once

#include <array>
#include <span>
#include <vector>

#include "planted/tensor.hpp"

// Hopkins' Lemma 3, on the data: how far a large set with bounded moments can straddle clusters.
namespace planted {

/// The points along one direction, and the most that a rival's central moments may be along it.
struct SpreadLimit {
  std::vector<double> positions;
  double error;                  ///< No position is further than this from its exact value.
  std::array<double, 4> bounds;  ///< For the powers 2, 4, 6 and 8.
};

/// A rival is any set of at least `least_size` of the points that meets every limit.
struct OverlapQuestion {
  std::vector<int> labels;  ///< From 0, with none unused.
  Index least_size;
  std::vector<SpreadLimit> limits;
};

/// For each power, a positive bound on a rival's mean of (x_i - x_j)^power over its ordered pairs.
std::array<double, 4> pair_moment_bounds(const SpreadLimit& limit);

/// A lower bound, for every rival, on the sum over the clusters of the square of the rival's share
/// in each. It allows for rounding and holds for any multipliers; bad ones give 0.
double check_overlap(const OverlapQuestion& question, std::span<const double> multipliers);

}  // namespace planted
