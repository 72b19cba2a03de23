#include "limits/predictor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "limits/logarithms.hpp"

namespace planted {
namespace {

/// Indices of one mode whose scores have the same noise.
struct IndexGroup {
  Index in_support;
  Index others;
  double deviation;

  [[nodiscard]] double tail(double distance) const {
    return std::erfc(distance / deviation / std::numbers::sqrt2) / 2;
  }
  [[nodiscard]] double log_others_below(double level) const {
    return others == 0 ? 0 : static_cast<double>(others) * std::log1p(-2 * tail(level));
  }
  [[nodiscard]] double log_support_above(double level, double mean) const {
    if (in_support == 0) return 0;
    return static_cast<double>(in_support) * std::log1p(tail(mean + level) - tail(mean - level));
  }
};

/// The chance that every magnitude in the support, whose scores have this mean, exceeds all others.
double separation_chance(const std::array<IndexGroup, 2>& groups, double mean) {
  constexpr int intervals = 96;
  double low = 0;
  double high = 0;
  for (const IndexGroup& group : groups) {
    if (group.others == 0) continue;
    const MaximumRange range = range_of_maximum(std::log(group.others));
    low = std::max(low, group.deviation * range.low);
    high = std::max(high, group.deviation * range.high);
  }
  if (high == 0) return 1;
  const auto support_above = [&](double level) {
    return std::exp(groups[0].log_support_above(level, mean) +
                    groups[1].log_support_above(level, mean));
  };
  if (support_above(high) > 1 - 1e-9) return 1;

  const double width = (high - low) / intervals;
  double sum = 0;
  double counted = 0;
  for (int interval = 1; interval <= intervals; ++interval) {
    const double level = low + (interval * width);
    const double above = support_above(level - (width / 2));
    if (above < 1e-9) break;
    const double below =
        std::exp(groups[0].log_others_below(level) + groups[1].log_others_below(level));
    sum += above * (below - counted);
    counted = below;
  }
  return sum;
}

}  // namespace

SuccessPredictor::SuccessPredictor(SpikeProblem problem, std::vector<Index> t,
                                   const BruteForceVariant& variant)
    : problem_(std::move(problem)), t_(std::move(t)), variant_(variant), classes_(1) {
  // By the number of factors, so that their classes have a few thousand combinations at most.
  constexpr std::array<int, max_order> steps{128, 48, 16, 8, 6, 4};
  for (int factor = 0; factor < problem_.factors(); ++factor) {
    std::vector<std::vector<OverlapClass>> longer;
    for (const OverlapClass& next : overlap_classes(problem_.sizes[factor], problem_.k[factor],
                                                    t_[factor], steps[problem_.factors() - 1])) {
      for (const auto& start : classes_) longer.emplace_back(start).push_back(next);
    }
    classes_ = std::move(longer);
  }
  for (const auto& parts : classes_) {
    double log_count = 0;
    double mean = 1;
    for (const OverlapClass& part : parts) {
      log_count += part.log_count;
      mean *= std::pow(part.cosine, problem_.modes_per_factor());
    }
    scores_.push_back({log_count, mean, range_of_maximum(log_count)});
  }
}

double SuccessPredictor::reading_chance(double strength, const std::vector<OverlapClass>& winner,
                                        int factor) const {
  const Index k = problem_.k[factor];
  const Index t = t_[factor];
  double mean = strength / std::sqrt(k);
  for (int other = 0; other < problem_.factors(); ++other)
    mean *= std::pow(winner[other].cosine, problem_.modes_per_factor() - (other == factor ? 1 : 0));

  // Averaging over the free mode helps less at the winner's own indices.
  const double averaged =
      variant_.contraction == Contraction::symmetric ? problem_.modes_per_factor() : 1;
  const Index shared = winner[factor].shared;
  const IndexGroup own{.in_support = shared,
                       .others = t - shared,
                       .deviation = std::sqrt((1 + ((averaged - 1) / t)) / averaged)};
  const IndexGroup rest{.in_support = k - shared,
                        .others = problem_.sizes[factor] - k - own.others,
                        .deviation = 1 / std::sqrt(averaged)};
  return separation_chance({own, rest}, mean);
}

double SuccessPredictor::chance(double snr) const {
  const double strength = variant_.split ? snr / std::numbers::sqrt2 : snr;
  std::vector<ScoreGroup> scores = scores_;
  for (ScoreGroup& group : scores) group.mean *= strength;
  const std::vector<double> wins =
      winning_chances(scores, problem_.sign == 0 || !problem_.strength_has_sign());
  double sum = 0;
  for (std::size_t number = 0; number < wins.size(); ++number) {
    double chance = wins[number];
    for (int factor = 0; factor < problem_.factors() && chance > 1e-8; ++factor)
      chance *= reading_chance(strength, classes_[number], factor);
    sum += chance;
  }
  return std::clamp(sum, 0.0, 1.0);
}

double SuccessPredictor::snr_for(double wanted_chance) const {
  return least_enough([&](double snr) { return chance(snr) >= wanted_chance; }, 1e-5);
}

}  // namespace planted
