#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "tensor/noise_model.hpp"
#include "tensor/rank_scores.hpp"

namespace planted {

/// One pattern of weights against the scores.
struct PatternSums {
  double products = 0;
  double weights = 0;
  double squares = 0;

  void add(double weight, double score) {
    products += weight * score;
    weights += weight;
    squares += weight * weight;
  }
  void add(const PatternSums& other) {
    products += other.products;
    weights += other.weights;
    squares += other.squares;
  }
  /// Scores that sum to zero over `count` entries have no noise along a constant pattern.
  [[nodiscard]] double value(double count = std::numeric_limits<double>::infinity()) const {
    if (squares == 0) return 0;
    return products / std::sqrt(std::max(squares - (weights * weights / count), squares / 10));
  }
};

struct alignas(64) BlockSums {
  PatternSums free;
  PatternSums flat;
  PatternSums linear;  ///< The free pattern against the values themselves.
  double draws = 0;
  double squared_scores = 0;
  double squared_values = 0;

  void add(const BlockSums& other) {
    free.add(other.free);
    flat.add(other.flat);
    linear.add(other.linear);
    draws += other.draws;
    squared_scores += other.squared_scores;
    squared_values += other.squared_values;
  }
};

/// Sums over the standard values of a spike's block, on the scale of some noise.
class BlockReader {
 public:
  BlockReader(const Residual& residual, const NoiseModel& noise, const Spike& spike);

  [[nodiscard]] Histogram histogram() const;

  /// For the linear sums, values are cut off at `furthest_value`.
  [[nodiscard]] BlockSums sum(const std::function<double(float)>& score,
                              double furthest_value) const;

  /// The mean over the block's slices in one mode of the squared sine between a slice and the
  /// spike. It does not depend on the slices' scales.
  [[nodiscard]] double mean_misfit(int mode) const;

 private:
  const Residual* residual_;
  Standard standard_;
  double mean_;  ///< Of the standard values, before any gain.
  std::vector<Factor> factors_;
};

}  // namespace planted
