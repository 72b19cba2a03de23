#pragma once

#include "verify/profiles.hpp"

// How much of another cluster a rival can hold, given its share in its main one.
namespace planted {

/// The rivals of one main cluster, against one other cluster. It refers to their profiles.
class PairMixing {
 public:
  /// Sizes are in points: the two clusters', and the least of a rival. The line runs from the main
  /// cluster to the other if `ascends`.
  PairMixing(const Profile& main, const Profile& other, const Gap& gap, const ByOrder& spread,
             const std::array<double, 3>& sizes, bool ascends);

  struct Need {
    double main_share;    ///< The least that the rival has.
    ByOrder share_roots;  ///< That to the power -1 / (order - 1).
    ByOrder rest_powers;  ///< The rest to the power 1 - 1 / order.
    double negligible;    ///< No better bound than this is sought,
    double useless;       ///< and none is once it is known to be above this.
    double tolerance;     ///< Otherwise it is within this share of the histograms' best.
  };

  /// For the wider class of rivals that only one order of moments, from 0 to 3, is bounded in.
  [[nodiscard]] PairMixing with_only(Index order) const;

  /// An upper bound on the rival's share in the other cluster.
  [[nodiscard]] double most_share(const Need& need) const;

 private:
  [[nodiscard]] double share_about(Index first, Index last, double main_share) const;
  /// The bins that can hold the rival's mean.
  [[nodiscard]] std::pair<Index, Index> mean_bins(const Need& need) const;
  void explore(Index first, Index last, double share, const Need& need, double& attained,
               double& bound) const;

  const std::vector<int>& main_;
  const std::vector<int>& other_;
  double size_;
  bool ascends_;
  ByOrder spread_;  ///< In bins, as is the next.
  double error_;
  ByOrder budget_;     ///< For a rival's total cost, in bins.
  ByOrder clearance_;  ///< The closed form's constant, to the power -1 / (order - 1).
};

/// What holds for all the rivals of one main cluster.
struct Purity {
  double epsilon;  ///< The most in all the other clusters together.
  Vector shares;   ///< The most in each.
};

/// `size` is the main cluster's.
Purity purity_of(const std::vector<PairMixing>& pairs, Index size);

}  // namespace planted
