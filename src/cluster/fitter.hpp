#pragma once

#include "cluster/estimation.hpp"
#include "cluster/posterior.hpp"
#include "core/monitor.hpp"
#include "planted/cluster.hpp"

namespace planted {

/// A mixture, and what the sample's points make of it.
struct Fit {
  Mixture mixture;
  Tallies tallies = {};
  Matrix findings = {};
  double score = 0;  ///< The log-likelihood less the price of the parameters.
};

/// When expectation-maximisation stops: after this many steps, or one that gains less per point.
struct Patience {
  int steps;
  double gain;
};

struct Restraints {
  Covariance family = Covariance::automatic;  ///< In place of the automatic choice.
  bool no_scatter =
      false;  ///< The background keeps its least weight, and gets only gross outliers.
};

/// Fits mixtures to its own copy of a sample.
class Fitter {
 public:
  Fitter(Sample sample, const ClusterOptions& options, Monitor& monitor);

  void restrain(const Restraints& restraints) { restraints_ = restraints; }

  [[nodiscard]] const Sample& sample() const { return sample_; }
  [[nodiscard]] bool should_stop() const { return monitor_->should_stop(); }

  [[nodiscard]] Fit assess(Mixture mixture, Sums kind,
                           Assignment assignment = Assignment::soft) const;
  /// The sums that let the next step choose among all the families.
  [[nodiscard]] Sums fullest_sums() const;
  /// Chooses the family and the tails on the way, beginning with the tails given.
  [[nodiscard]] Fit converge(Tallies tallies, Tails tails, const Patience& patience) const;

  /// Each row's part, or the number of parts for the background.
  [[nodiscard]] std::vector<int> labels(const Fit& fit) const;
  /// Sorts the sample by those labels, which speeds up later steps, and returns where each begins.
  /// The findings of other fits no longer apply.
  std::vector<Index> sort_by_part(Fit& fit);
  /// How many clusters hold some row.
  [[nodiscard]] Index clusters_filled(const Fit& fit) const;

 private:
  [[nodiscard]] Covariance family() const {
    return family_ == Covariance::automatic ? restraints_.family : family_;
  }

  Sample sample_;
  Covariance family_;
  bool finds_k_;
  Restraints restraints_;
  Monitor* monitor_;
};

}  // namespace planted
