#include "support/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace planted::testing {

Array noise_of(NoiseKind kind, const Shape& shape, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Array array = Array::gaussian(shape, seed);
  std::student_t_distribution student(3.0);
  std::poisson_distribution counts(kind == NoiseKind::counts ? 5 : 0.1);
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    double& entry = array.entries[offset];
    if (kind == NoiseKind::student) entry = student(random);
    if (kind == NoiseKind::counts || kind == NoiseKind::rare_counts) entry = counts(random);
    if (kind == NoiseKind::offset) entry += 10;
    if (kind != NoiseKind::uneven_slices) continue;
    for (const Index index : array.cell(offset)) entry *= 1 + static_cast<double>(index % 5);
    entry /= std::pow(3, shape.size());
  }
  if (kind == NoiseKind::missing) hide_share(array, 0.2, seed);
  return array;
}

Array mirrored(Array array) {
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    std::vector<Index> cell = array.cell(offset);
    std::ranges::sort(cell);
    array.entries[offset] = array.entries[array.offset(cell)];
  }
  return array;
}

void hide_share(Array& array, double share, std::uint64_t seed) {
  std::mt19937_64 random(seed + 77);
  std::bernoulli_distribution hides(share);
  for (double& entry : array.entries) entry = hides(random) ? std::nan("") : entry;
}

double information_limit(const Shape& shape, const std::vector<Index>& k) {
  double log_candidates = std::numbers::ln2;
  for (std::size_t mode = 0; mode < k.size(); ++mode) {
    for (Index taken = 0; taken < k[mode]; ++taken) {
      log_candidates +=
          std::log(2.0 * static_cast<double>(shape[mode] - taken) / static_cast<double>(taken + 1));
    }
    log_candidates -= std::numbers::ln2;
  }
  return std::sqrt(2 * log_candidates);
}

std::vector<Spike> plant(Array& array, const Planting& planting) {
  std::mt19937_64 random(planting.seed + 1000);
  std::vector<std::vector<Index>> unused;
  for (const Index size : array.shape)
    std::ranges::shuffle(unused.emplace_back(indices_below(size)), random);
  std::vector<Spike> spikes;
  for (const std::vector<Index>& k : planting.sizes) {
    Spike spike{planting.limits * information_limit(array.shape, k), {}};
    for (std::size_t mode = 0; mode < k.size(); ++mode) {
      Factor& factor = spike.modes.emplace_back();
      if (planting.overlap && !spikes.empty()) {
        const std::vector<Index>& before = spikes.back().modes[mode].support;
        std::ranges::sample(before, std::back_inserter(factor.support),
                            std::min(k[mode], std::ssize(before)) / 2, random);
      }
      for (; std::ssize(factor.support) < k[mode]; unused[mode].pop_back())
        factor.support.push_back(unused[mode].back());
      std::ranges::sort(factor.support);
      factor.weights.resize(k[mode]);
      for (double& weight : factor.weights)
        weight = (planting.positive || random() % 2 == 0 ? 1 : -1) / std::sqrt(k[mode]);
    }
    array.add(spike);
    spikes.push_back(spike);
  }
  return spikes;
}

bool same_supports(const RecoverResult& result, const std::vector<Spike>& spikes) {
  std::multiset<std::vector<std::vector<Index>>> found;
  std::multiset<std::vector<std::vector<Index>>> expected;
  for (const Component& component : result.components) found.insert(supports(component.modes));
  for (const Spike& spike : spikes) expected.insert(supports(spike.modes));
  return found == expected;
}

double unexplained(const Array& array, const RecoverResult& result) {
  Array left = array;
  for (const Component& component : result.components)
    left.add({-component.strength, component.modes});
  const auto squares = [&](const Array& of) {
    double sum = 0;
    for (const double entry : of.entries)
      sum += std::isnan(entry) ? 0 : std::pow(entry - result.offset, 2);
    return sum;
  };
  return squares(left) / squares(array);
}

}  // namespace planted::testing
