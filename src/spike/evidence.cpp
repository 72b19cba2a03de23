#include "spike/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "spike/tail_bounds.hpp"
#include "tensor/multisets.hpp"
#include "tensor/rank_scores.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

struct BlockEntry {
  Cell cell;
  float value;    ///< Standard.
  double weight;  ///< The spike's.
};

/// Calls visit(task, entry) for the known entries of a block.
template <class Visit>
void for_each_entry(const Residual& residual, const Standard& standard,
                    std::span<const Factor> factors, const Visit& visit) {
  const int along = residual.geometry().contiguous_mode();
  const Factor& columns = factor_of(factors, along);
  const Index left = columns.support.front();
  const Index span = columns.support.back() - left + 1;
  std::vector<std::vector<double>> scratch(most_block_tasks);
  std::vector<std::vector<float>> values(most_block_tasks);
  for_each_block_row(residual.geometry(), factors, [&](Index task, Cell cell, double weight) {
    cell[along] = left;
    values[task].resize(span);
    standard.apply(cell, along, residual.read_in_row(cell, span, scratch[task]),
                   values[task].data());
    for (std::size_t at = 0; at < columns.support.size(); ++at) {
      cell[along] = columns.support[at];
      const float value = values[task][cell[along] - left];
      if (!std::isnan(value)) visit(task, BlockEntry{cell, value, weight * columns.weights[at]});
    }
  });
}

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
  [[nodiscard]] double value(double count) const {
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

/// The magnitude that all but the most extreme draw in the histogram stay within.
float second_magnitude(const Histogram& block, double copies) {
  double seen = 0;
  int bin = Histogram::bins - 1;
  for (; bin > Histogram::bins / 2; --bin) {
    seen += block[bin] + block[Histogram::bins - 1 - bin];
    if (seen > copies) break;
  }
  return static_cast<float>(1.04 * Histogram::middle_of(bin));
}

/// Whether the block leaves at least half of each of its slices, from which to judge their noise.
bool leaves_enough(const SpikeProblem& sized) {
  const double share = sized.volume(sized.k) / sized.volume(sized.sizes);
  for (int factor = 0; factor < sized.factors(); ++factor) {
    const double kept =
        static_cast<double>(sized.k[factor]) / static_cast<double>(sized.sizes[factor]);
    if (share / kept > 0.5 && sized.volume(sized.sizes) > static_cast<double>(sized.sizes[factor]))
      return false;
  }
  return share <= 0.5;
}

Residual outside_of(Residual residual, const Spike& spike, const NoiseJudge& judge) {
  std::vector<Factor> block = spike.modes;
  std::vector<Index> order = every_index(judge.symmetry().full ? std::ssize(block) : 0);
  for_each_order(order, [&] {
    for (std::size_t mode = 0; mode < order.size(); ++mode) block[mode] = spike.modes[order[mode]];
    residual.hide(block);
  });
  return residual;
}

class BlockReader {
 public:
  BlockReader(const Residual& residual, const NoiseModel& noise, std::vector<Factor> factors)
      : residual_(&residual),
        standard_(noise.for_ranks()),
        mean_((noise.standard.centre - standard_.centre) / standard_.unit),
        factors_(std::move(factors)) {}

  [[nodiscard]] Histogram block_histogram() const {
    std::vector<std::optional<Histogram>> parts(most_block_tasks);
    for_each_entry(*residual_, standard_, factors_, [&](Index task, const BlockEntry& entry) {
      (parts[task] ? *parts[task] : parts[task].emplace()).add(entry.value);
    });
    Histogram whole;
    for (const auto& part : parts) {
      if (part) whole.add(*part);
    }
    return whole;
  }

  template <class Score>
  [[nodiscard]] BlockSums sum(const Score& score, double furthest_value) const {
    std::vector<BlockSums> parts(most_block_tasks);
    for_each_entry(*residual_, standard_, factors_, [&](Index task, const BlockEntry& entry) {
      // A symmetric array's cells share their draws.
      const double part = 1 / standard_.mirror_gain(entry.cell);
      const double scored = part * score(entry.value);
      const double value =
          (part * std::clamp<double>(entry.value, -furthest_value, furthest_value)) - mean_;
      BlockSums& sums = parts[task];
      sums.free.add(entry.weight, scored);
      sums.flat.add(entry.weight < 0 ? -1 : 1, scored);
      sums.linear.add(entry.weight, value);
      sums.draws += part * part;
      sums.squared_scores += scored * scored;
      sums.squared_values += value * value;
    });
    for (std::size_t task = 1; task < parts.size(); ++task) parts[0].add(parts[task]);
    return parts[0];
  }

 private:
  const Residual* residual_;
  Standard standard_;
  double mean_;  ///< Of the standard values, before any gain.
  std::vector<Factor> factors_;
};

struct PatternValues {
  double flat;
  double free;
};

/// The standard deviation of what a block holds besides a pattern of this value, if above 1. A few
/// draws' worth of doubt keeps a small block from being noise by chance.
double deviation_beside(double squares, double value, double draws) {
  constexpr double doubt = 16;
  return std::sqrt(std::max(1.0, (squares - (value * value) + doubt) / (draws + doubt)));
}

PatternValues ranked_values(const BlockSums& sums, double count, double direction) {
  const double uncentred = std::numeric_limits<double>::infinity();
  // Noise that is louder here than elsewhere shows in what the pattern leaves.
  const double loudness =
      deviation_beside(sums.squared_scores, sums.free.value(uncentred), sums.draws);
  // Cells whose noise has another shape get other mean scores, though their own mean is the same.
  const double linear = direction * sums.linear.value(count);
  const double most =
      2 * linear / deviation_beside(sums.squared_values, sums.linear.value(uncentred), sums.draws);
  return {.flat = std::min(most, direction * sums.flat.value(count) / loudness),
          .free = std::min(most, direction * sums.free.value(count) / loudness)};
}

}  // namespace

NoiseModel noise_around(const Residual& residual, const NoiseModel& noise, const NoiseJudge& judge,
                        const SpikeProblem& sized, const Spike& spike) {
  if (noise.plain() || !leaves_enough(sized)) return noise;
  NoiseModel outside = judge(outside_of(residual, spike, judge));
  // Where slices do differ, the search favours those whose scales the rest underestimates.
  return outside.standard.whitens() && noise.standard.whitens() ? noise : outside;
}

Evidence weigh(const Residual& residual, const NoiseModel& noise, const NoiseJudge& judge,
               const SpikeProblem& sized, const Spike& spike, const Freedom& freedom,
               Monitor& monitor) {
  Evidence evidence;
  const double copies = judge.symmetry().copies;
  const bool gaussian = judge.gaussian(noise);
  evidence.null = gaussian ? Null::gaussian : Null::ranks;

  const BlockReader reader(residual, noise, noise.standard.whitened(spike).modes);
  const Histogram block = reader.block_histogram();
  // One entry cannot be told from heavy-tailed noise, unless that is what was asked for.
  const bool single = !freedom.sizes && sized.volume(sized.k) == 1;
  const float second = single || judge.declared() ? std::numeric_limits<float>::infinity()
                                                  : second_magnitude(block, copies);
  const double reach = noise.reach();
  const double direction = spike.strength < 0 ? -1 : 1;
  PatternValues values{};
  if (gaussian) {
    const double furthest = std::max<double>(reach, second);
    const BlockSums sums =
        reader.sum([&](double value) { return std::clamp(value, -furthest, furthest); }, 0);
    const double unit = direction * std::sqrt(noise.mean_square);
    const double uncentred = std::numeric_limits<double>::infinity();
    values = {sums.flat.value(uncentred) / unit, sums.free.value(uncentred) / unit};
  } else {
    const Histogram outside =
        histogram_of(outside_of(residual, spike, judge), noise.for_ranks(), monitor);
    RankScores scores(outside, block);
    // A few stray outliers often share a fibre.
    scores.extend_tails(outside, block, copies, single ? 1 : (2 * copies) + 1);
    const BlockSums sums = reader.sum(
        [&](float value) {
          return std::abs(value) > second ? std::clamp(scores(value), -reach, reach)
                                          : scores(value);
        },
        std::max({10.0, 3 * block.median_magnitude(), noise.tied || single ? double{second} : 0}));
    values = ranked_values(sums, outside.total() + block.total(), direction);
  }
  const double shrink = std::sqrt(freedom.variance_factor);
  evidence.log_bound = log_search_bound(sized, values.flat / shrink, values.free / shrink) +
                       (freedom.sizes ? log_size_price(sized) : 0) + std::log(freedom.models);
  return evidence;
}

}  // namespace planted
