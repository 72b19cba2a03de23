#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/random.hpp"
#include "planted/limits.hpp"

namespace planted {

/// The sign vectors of a prior, up to their own sign: all of them if they are few enough, and
/// otherwise a sample.
class PriorVectors {
 public:
  PriorVectors(Index n, Index k, Prior prior, Index most, std::uint64_t seed);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] bool exact() const { return exact_; }

  /// Calls visit(signs, weight in the mean) for the vectors from `begin` to `end`, until it returns
  /// false. A sample depends on where its ranges begin.
  void for_each(Index begin, Index end,
                const std::function<bool(const Factor&, double)>& visit) const;

 private:
  /// Returns its chance, with that of its negative.
  double enumerate(Index number, Factor& signs) const;
  void draw(RandomStream& random, Factor& signs) const;

  Index n_;
  Index k_;
  Prior prior_;
  std::uint64_t seed_;
  Index count_;
  bool exact_;
  std::vector<std::vector<double>> binomials_;  ///< C(column, row), for an exact mean.
};

}  // namespace planted
