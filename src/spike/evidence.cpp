#include "spike/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/counting.hpp"
#include "spike/block_sums.hpp"
#include "spike/tail_bounds.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The magnitude that all but the `count` most extreme values in the histogram stay within.
double magnitude_after(const Histogram& block, double count) {
  double seen = 0;
  int bin = Histogram::bins - 1;
  for (; bin > Histogram::bins / 2; --bin) {
    seen += block[bin] + block[Histogram::bins - 1 - bin];
    if (seen > count) break;
  }
  return bin == Histogram::bins - 1 ? unlimited : 1.04 * Histogram::middle_of(bin);
}

/// The modes of which the block fills more than half of each slice that it meets.
std::vector<int> filled_modes(const SpikeProblem& sized) {
  const double cells = sized.volume(sized.sizes);
  std::vector<int> modes;
  for (int factor = 0; factor < sized.factors(); ++factor) {
    const double in_slice = cells / static_cast<double>(sized.sizes[factor]);
    const double in_block = sized.volume(sized.k) / static_cast<double>(sized.k[factor]);
    if (in_slice > 1 && in_block > in_slice / 2) modes.push_back(factor);
  }
  return modes;
}

bool is_rounding(const Spike& spike, std::span<const Spike> found, int order) {
  constexpr double precision = 1e-6;
  double error = 0;
  for (const Spike& other : found) {
    error += precision * std::abs(other.strength) * std::sqrt(share_inside(spike, other, order));
  }
  return std::abs(spike.strength) <= error;
}

struct PatternValues {
  double flat;
  double free;
  double linear;
};

/// The standard deviation of what a block holds besides a pattern of this value, if above 1. A few
/// draws' worth of doubt keeps a small block from looking loud by chance.
double deviation_beside(double squares, double value, double draws) {
  constexpr double doubt = 16;
  return std::sqrt(std::max(1.0, (squares - (value * value) + doubt) / (draws + doubt)));
}

PatternValues ranked_values(const BlockSums& sums, double count, double direction) {
  // Noise that is louder here than elsewhere shows in what the pattern leaves.
  const double loudness = deviation_beside(sums.squared_scores, sums.free.value(), sums.draws);
  // Cells whose noise has another shape get other mean scores, though their own mean is the same.
  const double linear = direction * sums.linear.value(count);
  const double most =
      2 * linear / deviation_beside(sums.squared_values, sums.linear.value(), sums.draws);
  return {.flat = std::min(most, direction * sums.flat.value(count) / loudness),
          .free = std::min(most, direction * sums.free.value(count) / loudness),
          .linear = linear};
}

}  // namespace

Examiner::Examiner(const TensorView& data, std::span<const Spike> others, const SpikeProblem& model,
                   const Spike& spike, const NoiseJudge& judge, const Freedom& freedom,
                   Monitor& monitor)
    : residual_(data, others),
      others_(others),
      sized_(model.sized_like(spike.modes)),
      spike_(&spike),
      judge_(&judge),
      freedom_(&freedom),
      monitor_(&monitor) {}

Residual Examiner::outside() const {
  Residual rest = residual_;
  std::vector<Factor> block = spike_->modes;
  std::vector<Index> order = every_index(judge_->symmetry().full ? std::ssize(block) : 0);
  for_each_order(order, [&] {
    for (std::size_t mode = 0; mode < order.size(); ++mode)
      block[mode] = spike_->modes[order[mode]];
    rest.hide(block);
  });
  return rest;
}

double Examiner::log_price() const {
  return (freedom_->sizes ? log_size_price(sized_) : 0) + std::log(freedom_->models);
}

// Another component's block can be louder than the rest, as a block of high counts is.
double Examiner::value_in_other_blocks(const NoiseModel& noise, double value) const {
  constexpr double loud = 1.5;
  if (judge_->declared()) return unlimited;
  Residual left = residual_;
  left.subtract(*spike_);
  double variance = 1;
  for (const Spike& other : others_) {
    const double share = share_inside(*spike_, other, sized_.order);
    if (share < 0.1 ||
        sized_.volume(sized_.sized_like(other.modes).k) > sized_.volume(sized_.sizes) / 2)
      continue;
    const BlockSums sums =
        BlockReader(left, noise, other).sum([](float entry) { return entry; }, 0);
    const double seen = std::pow(deviation_beside(sums.squared_scores, 0, sums.draws), 2);
    variance = std::max(variance, 1 + (share * (seen - 1)));
  }
  const double fitted = std::abs(noise.standard.whitened(*spike_).strength) / noise.standard.unit;
  return variance > loud ? std::max(value, fitted) / std::sqrt(variance) : unlimited;
}

Evidence Examiner::against(const NoiseModel& noise) const {
  const double copies = judge_->symmetry().copies;
  const BlockReader reader(residual_, noise, *spike_);
  const Histogram block = reader.histogram();
  const double reach = noise.reach();
  // One entry cannot be told from heavy-tailed noise, unless that is what was asked for.
  const bool single = !freedom_->sizes && sized_.volume(sized_.k) == 1;
  const double second = single || judge_->declared() ? unlimited : magnitude_after(block, copies);
  Evidence evidence{.null = judge_->gaussian(noise) ? Null::gaussian : Null::ranks,
                    .noise = noise,
                    .stray = block.total() > 4 * copies &&
                             magnitude_after(block, 0) >
                                 std::max(reach, 2.5 * magnitude_after(block, 2 * copies)),
                    .rounding = is_rounding(*spike_, others_, sized_.order)};
  if (evidence.rounding) return evidence;

  const double direction = spike_->strength < 0 ? -1 : 1;
  PatternValues values{};
  if (evidence.null == Null::gaussian) {
    const double furthest = std::max(reach, second);
    const BlockSums sums =
        reader.sum([&](double value) { return std::clamp(value, -furthest, furthest); }, 0);
    const double unit = direction * std::sqrt(noise.mean_square);
    values = {sums.flat.value() / unit, sums.free.value() / unit, sums.free.value() / unit};
  } else {
    const Histogram rest = histogram_of(outside(), noise.for_ranks(), *monitor_);
    RankScores scores(rest, block);
    // A few stray outliers often share a fibre.
    scores.extend_tails(rest, block, copies, single ? 1 : (2 * copies) + 1);
    const auto score = [&](float value) {
      return std::abs(value) > second ? std::clamp(scores(value), -reach, reach) : scores(value);
    };
    const double furthest =
        std::max({10.0, 3 * block.median_magnitude(), noise.tied || single ? second : 0});
    values = ranked_values(reader.sum(score, furthest), rest.total() + block.total(), direction);
  }
  const double most = value_in_other_blocks(noise, std::max(values.linear, values.free));
  const double shrink = std::sqrt(freedom_->variance_factor);
  evidence.log_bound = log_price() + log_search_bound(sized_, std::min(most, values.flat) / shrink,
                                                      std::min(most, values.free) / shrink);
  return evidence;
}

// Loud slices point in random directions, and the chance that they all lie close to one falls as a
// power of their misfit. They stand out by themselves, so choosing them has no price.
double Examiner::log_loud_slices_bound(const NoiseModel& noise, int mode) const {
  const auto slices = static_cast<double>(sized_.k[mode]);
  double freedom = sized_.volume(sized_.k) - slices;
  double log_choices = 0;
  for (int factor = 0; factor < sized_.factors(); ++factor) {
    if (factor == mode) continue;
    freedom -= static_cast<double>(sized_.k[factor] - 1);
    log_choices += log_binomial(sized_.sizes[factor], sized_.k[factor]) +
                   log_size_price(sized_.sizes[factor], sized_.k[factor]);
  }
  const BlockReader reader(residual_, noise, *spike_);
  const double known = reader.histogram().total();
  freedom = std::max(0.0, freedom - (sized_.volume(sized_.k) - known)) / freedom_->variance_factor;
  return log_choices + (freedom / 2 * std::log(4 * reader.mean_misfit(mode)));
}

Evidence Examiner::within(const NoiseModel& noise) const {
  const std::vector<int> filled = filled_modes(sized_);
  if (noise.plain() || sized_.volume(sized_.k) > sized_.volume(sized_.sizes) / 2 ||
      filled.size() > 1) {
    return against(noise);
  }
  const NoiseModel around = (*judge_)(outside());
  // Where slices do differ, the search favours those whose scales the rest underestimates.
  if (around.standard.whitens() && (noise.standard.whitens() || !filled.empty()))
    return against(noise);
  Evidence evidence = against(around);
  if (filled.empty()) return evidence;

  // The rest cannot show that the block's slices are not merely loud.
  evidence.log_bound = std::max(evidence.log_bound, log_loud_slices_bound(around, filled[0]));
  const Evidence rescaled = against(noise);
  if (rescaled.log_bound < evidence.log_bound) evidence = rescaled;
  evidence.log_bound += std::numbers::ln2;
  evidence.noise = around;
  return evidence;
}

double share_inside(const Spike& spike, const Spike& other, int order) {
  double share = 1;
  for (int mode = 0; mode < order; ++mode) {
    const auto weights =
        weights_on(factor_of(spike.modes, mode), factor_of(other.modes, mode).support);
    share *= std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  }
  return share;
}

}  // namespace planted
