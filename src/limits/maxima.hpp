#pragma once

#include <span>
#include <vector>

// The largest of many independent normal scores of variance 1.
namespace planted {

/// Where the largest of some standard normals lies, but for a chance of about 1e-8.
struct MaximumRange {
  double low;
  double high;
};

MaximumRange range_of_maximum(double log_count);

/// Scores with one mean.
struct ScoreGroup {
  double log_count;
  double mean;
  MaximumRange range;  ///< For that count.
};

/// For each group, the chance that it holds the largest score, or the largest magnitude.
std::vector<double> winning_chances(std::span<const ScoreGroup> groups, bool magnitudes);

}  // namespace planted
