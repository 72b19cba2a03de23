#pragma once

#include "sdp/splitting.hpp"

namespace planted {

struct KmeansRelaxation {
  Ending ending;
  Matrix membership;  ///< For a partition, 1 / size between the points of each cluster, else 0.
  double value;       ///< Of that matrix, which is only nearly feasible.
  double bound;       ///< On every partition's sum of squares, up to floating-point error.
  Index steps;
};

/// Peng and Wei's relaxation of k-means: minimise <squared distances, Z> / 2 over the matrices Z
/// that are positive semidefinite and nonnegative, with rows that sum to 1 and trace k. Each point
/// is a row.
KmeansRelaxation relax_kmeans(const Matrix& points, Index k, double tolerance, Monitor& monitor);

}  // namespace planted
