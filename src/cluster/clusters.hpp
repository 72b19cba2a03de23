#pragma once

#include "cluster/climber.hpp"

namespace planted {

/// The climber's mixture with each part given to a cluster, or to the outliers. With k there are
/// that many clusters; throws InputError if there are fewer different points.
Mixture clusters_of(Climber& climber, const Fitter& fitter, const ClusterOptions& options);

}  // namespace planted
