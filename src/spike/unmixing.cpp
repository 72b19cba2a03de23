#include "spike/unmixing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "spike/problem.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

using SpikePair = std::array<Spike, 2>;
using Mixing = std::array<std::array<double, 2>, 2>;

/// The pair on the union of its supports, with the root of each strength in its factors.
SpikePair spread_out(SpikePair pair) {
  for (std::size_t factor = 0; factor < pair[0].modes.size(); ++factor) {
    std::vector<Index> both;
    std::ranges::set_union(pair[0].modes[factor].support, pair[1].modes[factor].support,
                           std::back_inserter(both));
    for (Spike& spike : pair) {
      std::vector<double> weights = weights_on(spike.modes[factor], both);
      for (double& weight : weights) weight *= std::sqrt(std::abs(spike.strength));
      spike.modes[factor] = {both, weights};
    }
  }
  return pair;
}

SpikePair mixed(const SpikePair& spread, const std::array<Mixing, 2>& mixings) {
  SpikePair pair = spread;
  for (std::size_t number = 0; number < 2; ++number) {
    Spike& spike = pair[number];
    spike.strength = spike.strength < 0 ? -1 : 1;
    for (std::size_t factor = 0; factor < spike.modes.size(); ++factor) {
      const auto& parts = mixings[factor][number];
      std::vector<double>& weights = spike.modes[factor].weights;
      std::ranges::transform(
          spread[0].modes[factor].weights, spread[1].modes[factor].weights, weights.begin(),
          [&](double first, double second) { return (parts[0] * first) + (parts[1] * second); });
      const double squares =
          std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
      spike.strength *= spike.modes.size() == 1 ? squares : std::sqrt(squares);
      normalise(weights);
    }
  }
  return pair;
}

/// Counts a weight in full once it is clear of the noise. The logarithm gives a slope towards zero.
double clutter(const SpikePair& pair, double sigma) {
  double sum = 0;
  for (const Spike& spike : pair) {
    for (const Factor& factor : spike.modes) {
      for (const double weight : factor.weights)
        sum += std::log1p(std::pow(spike.strength / sigma * weight / 2, 2));
    }
  }
  return sum;
}

/// The mixings of the factors that keep the sum: for one vector a rotation, or its hyperbolic
/// kin if the strengths' signs differ; for two, a shear and the inverse of its transpose.
std::array<Mixing, 2> mixings_at(double angle, const SpikePair& pair) {
  const double sign = (pair[0].strength < 0) == (pair[1].strength < 0) ? 1 : -1;
  const double slope = std::tan(angle);
  if (pair[0].modes.size() == 2) return {{{{{1, slope}, {0, 1}}}, {{{1, 0}, {-sign * slope, 1}}}}};
  const double kept = sign > 0 ? std::cos(angle) : 1 / std::cos(angle);
  const double given = sign > 0 ? std::sin(angle) : slope;
  return {{{{{kept, given}, {-sign * given, kept}}}, {}}};
}

bool unmix_pair(Spike& first, Spike& second, double sigma) {
  constexpr int angles = 24;
  constexpr double least_gain = 4;
  const SpikePair spread = spread_out({first, second});
  for (std::size_t factor = 0; factor < first.modes.size(); ++factor) {
    const std::size_t apart =
        first.modes[factor].support.size() + second.modes[factor].support.size();
    if (spread[0].modes[factor].support.size() == apart) return false;
  }
  const auto clutter_at = [&](double angle) {
    return clutter(mixed(spread, mixings_at(angle, spread)), sigma);
  };
  const double before = clutter_at(0);
  double best = 0;
  double least = before;
  for (int level = 0; level < 4; ++level) {
    const double step = std::numbers::pi / 2 / std::pow(angles, level + 1);
    const double middle = best;
    for (int place = 1 - angles; place < angles; ++place) {
      if (const double tried = clutter_at(middle + (place * step)); tried < least) {
        least = tried;
        best = middle + (place * step);
      }
    }
  }
  if (least > before - least_gain) return false;
  const SpikePair pair = mixed(spread, mixings_at(best, spread));
  first = pair[0];
  second = pair[1];
  return true;
}

}  // namespace

bool unmix(std::vector<Spike>& spikes, double sigma) {
  constexpr int most_passes = 4;
  bool any = false;
  bool again = true;
  for (int pass = 0; pass < most_passes && std::exchange(again, false); ++pass) {
    for (Spike& first : spikes) {
      for (Spike& second : spikes) {
        const double level = std::max(sigma, 1e-6 * std::abs(first.strength));
        if (&first != &second && level > 0) again |= unmix_pair(first, second, level);
      }
    }
    any |= again;
  }
  return any;
}

}  // namespace planted
