#pragma once

#include <optional>

#include "cluster/moves.hpp"

namespace planted {

/// A mixture and its standing in the search.
struct Summit {
  Mixture mixture;
  Index feeble;  ///< Parts that hold too few rows to be clusters, and parts that are lacking.
  double score;

  [[nodiscard]] bool beats(const Summit& other, double margin = 0) const {
    return feeble != other.feeble ? feeble < other.feeble : score > other.score + margin;
  }
};

/// One start of the search: a mixture that is improved by splitting and merging its parts.
class Climber {
 public:
  /// Without k, the number of parts is free.
  Climber(Fitter fitter, std::optional<int> k, RandomKey key);

  /// Begins with this many cells of k-means, and merges the surplus.
  void start(const Ellipsoid& metric, Index cells);
  void resume(Mixture mixture);
  /// Makes moves until none helps.
  void climb();
  void polish(const Patience& patience);
  /// Adds the parts that stand well apart, whatever k is. False if there are none.
  bool add_distinct_parts();

  [[nodiscard]] Summit summit() const { return summit_of(*fit_); }
  [[nodiscard]] std::optional<Ellipsoid> hidden_metric();

 private:
  struct Menu {
    std::vector<Removal> removals;
    std::vector<Addition> additions;
  };

  [[nodiscard]] std::vector<Index> feeble_parts(const Fit& fit) const;
  [[nodiscard]] Summit summit_of(const Fit& fit) const;
  [[nodiscard]] double part_price() const;
  [[nodiscard]] Fit after(const MoveSet& moves, const Patience& patience) const;
  [[nodiscard]] std::vector<Removal> removals() const;
  [[nodiscard]] std::vector<Addition> additions();
  [[nodiscard]] MoveSet swaps(const Menu& menu, Index most) const;
  [[nodiscard]] MoveSet changes(const Menu& menu, Index most) const;
  void shrink();
  void grow();
  bool improve();

  Fitter fitter_;
  std::optional<int> k_;
  RandomStream random_;
  std::optional<Fit> fit_;
};

}  // namespace planted
