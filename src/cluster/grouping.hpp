#pragma once

#include "cluster/sample.hpp"
#include "cluster/mixture.hpp"

// From a mixture's parts to clusters.
namespace planted {

/// A skewed or bent cluster takes several parts. Gives one cluster to parts that no valley in the
/// density divides, numbers the clusters from the heaviest, and returns their weights.
std::vector<double> group_parts(Mixture& mixture, const Sample& sample);

/// The parts of later clusters become clumps of outliers.
void keep_clusters(Mixture& mixture, Index count);

}  // namespace planted
