#pragma once

#include <cstdint>
#include <vector>

#include "cluster/fitter.hpp"

namespace planted {

/// A search begins with heavy tails, which outliers cannot drag far.
inline Tails first_tails(const Sample& sample, Index parts) {
  return {std::max(4, sample.least_freedom(parts)), sample.width()};
}

/// Up to `count` different points that cover the sample in the metric, as parts of one size. They
/// are chosen among `candidates` random rows, or among all if there are no more than that.
Mixture seeds(const Sample& sample, const Ellipsoid& metric, Index count, Index candidates,
              RandomStream& random);

/// Lloyd's steps, which move the means alone.
Fit lloyd(const Fitter& fitter, Mixture mixture, int steps);

Mixture moved_means(Fit fit);

/// Labels from 0 to k - 1 with a low sum of squares. Each point is a row.
std::vector<int> kmeans_labels(const Matrix& points, int k, std::uint64_t seed);

}  // namespace planted
