#pragma once

#include "cluster/fitter.hpp"

// From a mixture's parts to clusters.
namespace planted {

/// A skewed or bent cluster takes several parts. Gives one cluster to parts that no valley in the
/// density divides, numbers the clusters from the heaviest, and returns their weights. A part that
/// is spread thinly over all the others holds outliers.
std::vector<double> group_parts(Mixture& mixture, const Fitter& fitter);

/// Whether some part is far from all the heavier ones.
bool has_remote_part(const Mixture& mixture);

/// The parts of later clusters join the nearest cluster that is kept or, if they are far from all,
/// become clumps of outliers.
void keep_clusters(Mixture& mixture, Index count);

}  // namespace planted
