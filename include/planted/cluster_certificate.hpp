#pragma once

#include <array>
#include <optional>
#include <vector>

#include "planted/certificate.hpp"
#include "planted/control.hpp"
#include "planted/loss_proof.hpp"
#include "planted/tensor.hpp"

// A proof that no large set with bounded moments straddles the clusters, and its checker
// (docs/certificates.md). Such a set is a rival. Its main cluster is one that holds most of it.
namespace planted {

/// What a rival's size and moments are held to. Common: the smallest cluster's size, and along each
/// direction the moments of the widest cluster. Matched: those of its main cluster, which admits
/// fewer rivals, and so still says something when clusters differ in size or shape.
enum class Rivals { automatic, common, matched };

/// A certificate has a line for each pair of clusters.
inline constexpr int most_clusters = 1000;
inline constexpr Index most_program_points = 2000;

/// The place of two different clusters in the list (0, 1), (0, 2), (1, 2), (0, 3), ...
constexpr Index pair_place(Index first, Index second) {
  return first < second ? (second * (second - 1) / 2) + first : pair_place(second, first);
}

/// The line on which two clusters are compared. Any choice is sound.
struct PairLine {
  std::vector<double> direction;
  int bins = 0;  ///< Of their histograms on it. With none, only their moments are used.
};

struct Guarantee {
  /// At least two clusters, epsilon <= 0.25, and both of the conditions below.
  bool informative = false;
  /// No rival has more than this share of its points outside its main cluster. It is not an error
  /// rate. It allows for rounding, and is the lesser of the next two.
  double epsilon = 1;
  double histogram_epsilon = 1;
  std::optional<double> pseudoexpectation_epsilon = {};
  /// Every partition into as many rivals as there are clusters has one rival for each.
  bool one_to_one = false;
  /// Two clusters have 3 points or more, and no pair is as close on its line as random labels would
  /// be on a line fitted to them. Without this the guarantee is true, but says nothing of the data.
  bool beyond_chance = false;
  Index points = 0;                     ///< That it is about. The other rows are trimmed.
  std::vector<Index> least_sizes = {};  ///< Of a rival, by its main cluster.
  /// At main * clusters + other: the most that a rival's central moments of order 2, 4, 6 and 8 may
  /// be on their line, each as its root of that order.
  std::vector<std::array<double, 4>> spreads = {};
  double rounding_error = 0;  ///< The most allowed in a position, beside the spread on its line.
  std::optional<LossGuarantee> loss = {};
};

/// A guarantee about the clusters, or about unions of them, with all that its check needs.
struct ClusterClaim {
  std::vector<int> groups = {};  ///< For each cluster, the union that it is in, from 0.
  Rivals rivals = Rivals::matched;
  double slack = 1.05;      ///< A rival's spreads may be this many times a cluster's. At least 1.
  double size_share = 0.9;  ///< A rival has at least this share of a cluster's points. At most 1.
  /// Where positions are measured from. Any are sound, and the means are best.
  std::vector<std::vector<double>> centers = {};
  std::vector<PairLine> lines = {};
  std::vector<double> overlap_proof = {};  ///< Multipliers; only for common rivals.
  std::optional<LossProof> loss_proof = {};
  Guarantee guarantee = {};
};

struct ClusterCertificate {
  std::vector<int> labels = {};  ///< For each row, from 0, or -1 if it is trimmed.
  ClusterClaim claim = {};
  std::optional<ClusterClaim> coarser = {};  ///< Informative, where the first is not.
};

/// Works each guarantee out afresh from the points, and accepts if none is weaker than stated.
/// A check that is cancelled does not accept.
[[nodiscard]] Verdict verify(const ClusterCertificate& certificate, const TableView& points,
                             const Control& control = {});

}  // namespace planted
