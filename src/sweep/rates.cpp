#include "sweep/rates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <utility>

namespace planted {
namespace {

constexpr double deviate_95 = 1.959963984540054;

/// Where a function with one dip is least, by golden sections.
double lowest_place(const std::function<double(double)>& cost, double low, double high) {
  constexpr int sections = 30;
  const auto inner = [](double from, double to) {
    return from + ((to - from) / std::numbers::phi);
  };
  double best = inner(low, high);
  double least = cost(best);
  for (int section = 0; section < sections; ++section) {
    const double other = inner(high, low);
    if (const double value = cost(other); value < least) {
      high = std::exchange(best, other);
      least = value;
    } else {
      low = std::exchange(high, other);
    }
  }
  return best;
}

/// Minus the log-likelihood of a logistic curve that reaches a rate at a given place.
class CurveMisfit {
 public:
  CurveMisfit(std::span<const RatePoint> points, double rate)
      : points_(points), log_odds_(std::log(rate / (1 - rate))) {
    // A curve this steep is a step, even between the closest points.
    for (std::size_t at = 1; at < points.size(); ++at) {
      steepest_ = std::max(steepest_, 100 / std::log(points[at].signal / points[at - 1].signal));
    }
  }

  /// With the best slope.
  double operator()(double place, bool penalised = false) const {
    const auto with_slope = [&](double log_slope) {
      const double slope = std::exp(log_slope);
      return misfit(place, slope) + (penalised ? penalty(place, slope) : 0);
    };
    return with_slope(lowest_place(with_slope, std::log(1e-2), std::log(steepest_)));
  }

 private:
  [[nodiscard]] double odds_at(double signal, double place, double slope) const {
    return log_odds_ + (slope * (std::log(signal) - place));
  }

  /// Firth's: minus half the logarithm of the information's determinant. Without it, a step fits
  /// best whenever at most one point has both successes and failures.
  [[nodiscard]] double penalty(double place, double slope) const {
    double total = 1e-300;
    double mean = 0;
    double scatter = 1e-300;
    for (const RatePoint& point : points_) {
      const double weight = static_cast<double>(point.trials) /
                            (2 + (2 * std::cosh(odds_at(point.signal, place, slope))));
      const double offset = std::log(point.signal) - mean;
      const double share = weight / (total + weight);
      scatter += total * share * offset * offset;
      mean += share * offset;
      total += weight;
    }
    return -(std::log(total) + std::log(scatter)) / 2;
  }

  [[nodiscard]] double misfit(double place, double slope) const {
    double sum = 0;
    for (const auto& [signal, successes, trials] : points_) {
      const double odds = odds_at(signal, place, slope);
      const Index surprises = odds > 0 ? trials - successes : successes;
      sum += (static_cast<double>(trials) * std::log1p(std::exp(-std::abs(odds)))) +
             (static_cast<double>(surprises) * std::abs(odds));
    }
    return sum;
  }

  std::span<const RatePoint> points_;
  double log_odds_;
  double steepest_ = 1;
};

}  // namespace

SweepEstimate success_rate(Index successes, Index trials) {
  const auto count = static_cast<double>(trials);
  const double rate = static_cast<double>(successes) / count;
  const double pull = deviate_95 * deviate_95 / count;
  const double centre = (rate + (pull / 2)) / (1 + pull);
  const double reach = std::sqrt(pull * ((rate * (1 - rate)) + (pull / 4))) / (1 + pull);
  return {rate, successes == 0 ? 0 : centre - reach, successes == trials ? 1 : centre + reach};
}

std::optional<SweepEstimate> crossing(std::span<const RatePoint> points, double rate) {
  const auto falls_short = [&](const RatePoint& point) {
    return static_cast<double>(point.successes) < rate * static_cast<double>(point.trials);
  };
  if (std::all_of(std::ranges::find_if(points, falls_short), points.end(), falls_short)) return {};
  const CurveMisfit misfit(points, rate);
  const double first = std::log(points.front().signal);
  const double last = std::log(points.back().signal);
  const double best = lowest_place(misfit, first, last);
  const double least = misfit(best);
  const double estimate =
      lowest_place([&](double place) { return misfit(place, true); }, first, last);
  if (std::min(estimate - first, last - estimate) < 1e-4 * (last - first)) return {};
  const auto end_towards = [&](double outside) -> std::optional<double> {
    const double most = least + (deviate_95 * deviate_95 / 2);
    if (misfit(outside) <= most) return {};
    double inside = best;
    for (int halving = 0; halving < 20; ++halving) {
      const double middle = (inside + outside) / 2;
      (misfit(middle) <= most ? inside : outside) = middle;
    }
    return std::exp(outside < best ? std::min(outside, estimate) : std::max(outside, estimate));
  };
  return SweepEstimate{std::exp(estimate), end_towards(first), end_towards(last)};
}

}  // namespace planted
