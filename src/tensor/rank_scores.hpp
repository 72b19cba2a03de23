#pragma once

#include <array>
#include <vector>

#include "core/monitor.hpp"
#include "tensor/residual.hpp"
#include "tensor/standard.hpp"

// Normal scores of ranks, from a histogram in place of a sort. Values in one bin count as tied.
namespace planted {

/// Counts standard values in bins about 2% wide.
class Histogram {
 public:
  static constexpr int bins = 2 * 48 * 32;

  /// The bins ascend with the value, which must not be NaN.
  static int bin_of(float value);
  static double middle_of(int bin);

  void add(float value) { ++counts_[bin_of(value)]; }
  void add(const Histogram& other);
  [[nodiscard]] double operator[](int bin) const { return static_cast<double>(counts_[bin]); }
  [[nodiscard]] double total() const;
  [[nodiscard]] double median_magnitude() const;

 private:
  std::vector<Index> counts_ = std::vector<Index>(bins);
};

Histogram histogram_of(const Residual& residual, const Standard& standard, Monitor& monitor);

/// A bin's score is the mean of a standard normal over the bin's share of the ranks. So the scores
/// have mean zero, and vary less than they would if ties were broken at random.
class RankScores {
 public:
  /// Ranks the values of a block among those of the rest of the array.
  RankScores(const Histogram& rest, const Histogram& block);

  /// Ranks cannot tell how far a value lies beyond all the rest. If at least `least` of the block's
  /// do, their scores follow a power law fitted to the rest's tail. Each draw of the noise is
  /// counted `copies` times.
  void extend_tails(const Histogram& rest, const Histogram& block, double copies, double least);

  [[nodiscard]] double operator()(float value) const { return scores_[Histogram::bin_of(value)]; }

 private:
  void extend_tail(const Histogram& rest, const Histogram& block, double copies, int side);

  std::vector<double> scores_;
};

}  // namespace planted
