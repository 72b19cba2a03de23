#pragma once

#include <vector>

#include "pca/branching.hpp"
#include "pca/support_search.hpp"

namespace planted {

/// Branch and bound that shows, a little at a time, that no block of k variables has an eigenvalue
/// above a threshold. A block that has one goes to the search, and the threshold rises.
class ProofTree {
 public:
  ProofTree(const CovarianceMatrix& covariance, SupportSearch& search, Monitor& monitor);

  /// Goes on for at most this much work, and returns how much it took. The threshold never falls:
  /// what was ruled out stays so.
  Index advance(double threshold, Index work);

  [[nodiscard]] bool is_complete() const { return open_.empty(); }
  [[nodiscard]] double threshold() const { return threshold_; }
  /// Whether the last advance ended at a block that reached the threshold.
  [[nodiscard]] bool was_exceeded() const { return exceeded_; }

 private:
  struct Dive;

  void run(Dive& dive, Index limit) const;
  void take_in(Dive& dive);

  const CovarianceMatrix* covariance_;
  SupportSearch* search_;
  Monitor* monitor_;
  std::vector<SupportNode> open_;  ///< The last is next.
  double threshold_ = 0;
  bool exceeded_ = false;
};

}  // namespace planted
