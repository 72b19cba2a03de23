#pragma once

#include <optional>

#include "cluster/moves.hpp"

namespace planted {

/// A mixture and its standing in the search.
struct Summit {
  Mixture mixture;
  Index feeble;        ///< Parts that hold too few rows to be clusters, and other such faults.
  double score;        ///< That of its Fit, less the price of a background.
  double information;  ///< That the points hold on their parts. If their number is free, minus a
                       ///< third of the next.
  double confusion;    ///< That they lack.

  [[nodiscard]] bool beats(const Summit& other, double margin = 0) const;
};

/// One start of the search: a mixture that is improved by splitting and merging its parts.
class Climber {
 public:
  /// Without k, the number of parts is free.
  Climber(Fitter fitter, std::optional<int> k, RandomKey key);

  /// Begins with this many cells of k-means, and merges the surplus.
  void start(const Ellipsoid& metric, Index cells);
  /// Starts and climbs with this family, if the choice is automatic, and then sets it free.
  void start_with(Covariance family, const Ellipsoid& metric, Index cells);
  /// If k is given, merges or splits the mixture's parts until there are that many.
  void resume(Mixture mixture);
  /// Goes on without a background, if tails explain its points nearly as well.
  void try_without_scatter();
  /// Makes moves until none helps.
  void climb();
  void step(const Patience& patience);
  /// Takes steps for as long as they help.
  void polish();

  /// Hardly a point is in doubt, and each of the k parts is a cluster.
  [[nodiscard]] bool is_clear_cut() const;
  /// At the end of the last climb, every part was worth far more than any new one would be.
  [[nodiscard]] bool is_settled() const;
  /// The last climb ended though a new part seemed worth more than a present one.
  [[nodiscard]] bool is_stuck() const;
  /// The parts' shapes differ by more than chance, though not by enough to pay for it.
  [[nodiscard]] bool hints_at_own_forms() const;
  /// Some part holds a group of points that stands well apart from the rest of it.
  [[nodiscard]] bool hides_a_clump();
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
  [[nodiscard]] double least_part_price() const;
  [[nodiscard]] Fit after(const MoveSet& moves, const Patience& patience) const;
  [[nodiscard]] std::vector<Removal> removals() const;
  [[nodiscard]] std::vector<Addition> additions();
  [[nodiscard]] MoveSet swaps(const Menu& menu, Index most) const;
  [[nodiscard]] MoveSet changes(const Menu& menu, Index most) const;
  void strike(Menu& menu, int refusals) const;
  void shrink();
  void grow();
  bool improve();

  Fitter fitter_;
  std::optional<int> k_;
  RandomStream random_;
  std::optional<Fit> fit_;
  // As last estimated, for an addition and a removal. NaN unless k is given.
  double best_gain_ = NAN;
  double least_cost_ = NAN;
};

}  // namespace planted
