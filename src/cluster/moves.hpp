#pragma once

#include <span>
#include <vector>

#include "cluster/fitter.hpp"

// Changes to a mixture's parts that expectation-maximisation cannot make, with estimates of what
// each does to the log-likelihood.
namespace planted {

inline constexpr Index the_background = -1;

/// Merges a part into another, or into the background.
struct Removal {
  double cost;
  Index part;
  Index into;
};

/// Splits a part in two, or takes a new one from the points that fit badly.
struct Addition {
  double gain;
  Index from;
  std::vector<Tally> parts;
};

/// The cheapest first.
std::vector<Removal> removals_of(const Mixture& mixture, const Sample& sample);

/// The best first. The sample is sorted by part, and `starts` says where each begins.
std::vector<Addition> additions_of(const Fit& fit, const Sample& sample,
                                   std::span<const Index> starts, RandomStream& random);

/// Moves that touch no part twice.
class MoveSet {
 public:
  explicit MoveSet(Index parts) : touched_(parts) {}

  [[nodiscard]] Index size() const {
    return std::max(std::ssize(removals_), std::ssize(additions_));
  }
  [[nodiscard]] bool allows(const Removal& removal) const;
  [[nodiscard]] bool allows(const Addition& addition) const;
  /// The move outlives this.
  void add(const Removal& removal);
  void add(const Addition& addition);
  [[nodiscard]] Tallies applied_to(Tallies tallies) const;

 private:
  std::vector<bool> touched_;
  std::vector<Removal> removals_;
  std::vector<const Addition*> additions_;
};

}  // namespace planted
