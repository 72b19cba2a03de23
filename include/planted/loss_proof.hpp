#pragma once

#include <optional>
#include <vector>

// What Peng and Wei's relaxation proves about a clustering's k-means loss (docs/certificates.md).
namespace planted {

/// Dual solutions. Any values prove something, and empty ones prove nothing.
struct LossProof {
  std::vector<double> bound = {};
  std::vector<double> interval = {};
};

/// Both bounds allow for rounding.
struct LossGuarantee {
  double loss = 0;         ///< The sum of squared distances to the clusters' means.
  double lower_bound = 0;  ///< On the loss of every partition into as many clusters.
  /// A sharper form of Meila's interval, if it is valid: every such partition of no greater loss
  /// places at most this share of the points differently.
  std::optional<double> epsilon = {};
};

}  // namespace planted
