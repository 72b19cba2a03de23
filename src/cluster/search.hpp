#pragma once

#include <optional>

#include "cluster/fitter.hpp"
#include "planted/cluster.hpp"

namespace planted {

struct Clustering {
  Mixture mixture;
  bool is_clear_cut;  ///< More points would not move the borders.
};

/// The best mixture that several starts find, with each part given to a cluster. A mixture that is
/// known already is one more start. Throws InputError if there are fewer than k different points.
Clustering search_mixture(const Sample& sample, const ClusterOptions& options,
                          const std::optional<Mixture>& known, Monitor& monitor);

/// A few steps from the mixture, whose parts keep their clusters.
Mixture refit(const Mixture& mixture, Sample sample, const ClusterOptions& options,
              Monitor& monitor);

}  // namespace planted
