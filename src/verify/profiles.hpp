#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "core/rows.hpp"
#include "planted/cluster_certificate.hpp"

// The clusters' points along the lines of a claim: one pass over the data.
namespace planted {

/// Numbers for the orders 2, 4, 6 and 8.
using ByOrder = Eigen::Array4d;

ByOrder powers_of(const ByOrder& roots);
ByOrder roots_of(const ByOrder& powers);

/// One cluster on one line. Its positions are computed ones, measured from the cluster's centre.
struct Profile {
  ByOrder moments = ByOrder::Zero();  ///< Upper bounds, about the centre.
  double drift = 0;                   ///< At least the mean's distance from the centre.
  double error = 0;                   ///< At least any position's distance from the exact one.
  /// The line's bins, on the cluster's own lines. They reach half the gap beyond each of the two
  /// centres, and the end ones hold all that lies further out.
  std::vector<int> counts = {};

  /// Bounds on the roots of the exact central moments.
  [[nodiscard]] ByOrder spread() const {
    const ByOrder roots = roots_of(moments) + drift + (2 * error);
    return roots.isNaN().select(INFINITY, roots);
  }
};

/// The exact one is within `error`.
struct Gap {
  double length;
  double error;
};

class Profiles {
 public:
  /// The claim has been checked for form. Throws Cancelled.
  Profiles(const Rows& table, const std::vector<std::vector<Index>>& members,
           const ClusterClaim& claim, Monitor& monitor);

  /// The first cluster, on its line with the second.
  [[nodiscard]] const Profile& of(Index cluster, Index other) const;
  /// From the centre of the pair's earlier cluster to that of the later.
  [[nodiscard]] const Gap& gap(Index place) const { return gaps_[place]; }
  /// The greatest spread of any cluster on the line. Only for common rivals.
  [[nodiscard]] ByOrder widest(Index place) const { return widest_.col(place); }

 private:
  Index clusters_;
  std::vector<Gap> gaps_;
  std::vector<Profile> own_;
  Eigen::Array4Xd widest_;
};

}  // namespace planted
