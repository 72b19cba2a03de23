#pragma once

#include <span>

#include "verify/overlap_checker.hpp"
#include "verify/profiles.hpp"

namespace planted {

inline constexpr double most_informative_epsilon = 0.25;

/// Processors round differently. A guarantee also covers spreads greater by this share.
inline constexpr double spread_tolerance = 1e-8;

/// Works out what a claim proves. Its own `guarantee` is not read.
class ClaimChecker {
 public:
  /// Reads the points, and bounds the mixing by the histograms. The claim has been checked for
  /// form, and the table outlives this. Throws Cancelled.
  ClaimChecker(const Rows& table, std::span<const int> labels, const ClusterClaim& claim,
               Monitor& monitor, bool by_order = false);

  /// The rows that are not trimmed and their labels, for the programs on few points.
  [[nodiscard]] std::pair<Matrix, std::vector<int>> points() const;
  [[nodiscard]] OverlapQuestion overlap_question(const ClusterClaim& claim) const;
  /// With what the claim's programs add. It may differ from the first claim in those alone.
  [[nodiscard]] Guarantee guarantee(const ClusterClaim& claim) const;
  /// If made `by_order`: the histograms' epsilon when the rivals' moments of one order alone are
  /// bounded.
  [[nodiscard]] ByOrder epsilons_by_order() const { return order_epsilons_.rowwise().maxCoeff(); }
  /// The pairs that spoil the guarantee, the nearest first.
  [[nodiscard]] std::vector<std::array<int, 2>> overlapping() const;

 private:
  [[nodiscard]] Index clusters() const { return std::ssize(members_); }
  void bound_rivals_of(Index main, const Profiles& profiles, const ClusterClaim& claim);
  [[nodiscard]] bool is_beyond_chance() const;
  /// Whether rivals of the other clusters could hold all of this one between them.
  [[nodiscard]] bool can_be_shared_out(Index cluster, double epsilon) const;

  const Rows* table_;
  std::vector<std::vector<Index>> members_;
  Guarantee guarantee_;
  Vector epsilons_;  ///< By main cluster.
  Eigen::Array4Xd order_epsilons_;
  Vector errors_;
  Matrix shares_;       ///< At (other, main): the most of a rival that lies in the other cluster.
  Matrix separations_;  ///< In the main cluster's deviations.
};

}  // namespace planted
