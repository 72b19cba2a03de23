#pragma once

#include <optional>
#include <vector>

#include "cluster/ellipsoid.hpp"
#include "core/rows.hpp"
#include "planted/certify.hpp"

// What a certificate takes from the clusters' shapes.
namespace planted {

struct Outline {
  Tally tally;  ///< The covariance is from a sample of the rows.
  std::optional<GaussianDistance> gaussian_distance;
};

/// The rows have no missing cell, and the centre is their mean.
Outline outline_of(const Rows& table, std::span<const Index> rows, const Vector& centre);

/// Fisher's discriminant for each pair of clusters, with histograms for the nearer ones.
std::vector<PairLine> lines_between(const std::vector<Tally>& clusters);

}  // namespace planted
