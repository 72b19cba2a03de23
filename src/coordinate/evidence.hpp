#pragma once

#include <array>
#include <vector>

#include "coordinate/background.hpp"
#include "tensor/geometry.hpp"

// Evidence is the logarithm of a likelihood ratio, averaged over a prior. Its exponential has mean
// at most 1 under the null, so exp(-evidence) is a p-value, by Markov's inequality. With a prior
// over the sets as well, that holds for whichever set a search finds.
namespace planted {

/// Over some edges of one layer.
struct EdgeSums {
  double count = 0;
  double log_odds = 0;
  std::array<double, 2> scores = {};

  void add(const EdgeSums& other, double sign) {
    count += sign * other.count;
    log_odds += sign * other.log_odds;
    scores[0] += sign * other.scores[0];
    scores[1] += sign * other.scores[1];
  }
};

struct LayerTotals {
  EdgeSums inside = {};
  std::array<double, max_order> log_rates = {};  ///< Summed over the set's nodes in each mode.
};

/// All that the evidence for a set of nodes depends on.
struct SetTotals {
  Cell sizes = {};
  std::vector<LayerTotals> layers = {};

  [[nodiscard]] double edge_count() const;
  /// The edges of a layer that the set could hold.
  [[nodiscard]] double cells(const EdgeSet& edges, int layer) const;
  /// Over those cells, under the null.
  [[nodiscard]] double mean_log_odds(const EdgeSet& edges, int layer) const;
};

/// For a set that was chosen without seeing these edges. Minus infinity if it holds none.
double block_evidence(const Background& background, const SetTotals& totals);

/// The same less the price of the search, which is minus the logarithm of the set's prior chance.
double net_evidence(const Background& background, const SetTotals& totals);

/// What a node of one mode is worth to a set, to first order and up to a constant.
class NodePrices {
 public:
  void set(const Background& background, const SetTotals& totals, int mode);

  /// Given the sums over the edges of a layer whose other nodes are all in the set.
  [[nodiscard]] double worth(const EdgeSums& sums, int layer, double log_rate) const {
    const LayerPrice& price = layers_[layer];
    return (price.per_edge * sums.count) - sums.log_odds + (per_score_[0] * sums.scores[0]) +
           (per_score_[1] * sums.scores[1]) + (price.per_rate * (log_rate - price.mean_rate));
  }

 private:
  struct LayerPrice {
    double per_edge = 0;
    double per_rate = 0;
    double mean_rate = 0;
  };

  std::vector<LayerPrice> layers_;
  std::array<double, 2> per_score_ = {};
};

}  // namespace planted
