#include "planted/score.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

#include "core/require.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

SpikeScore compare(const Spike& planted, const Spike& found, int order) {
  SpikeScore score{.component = {}, .exact = true, .overlap = 0, .correlation = 1};
  std::vector<Index> shared;
  std::size_t total = 0;
  for (int mode = 0; mode < order; ++mode) {
    const Factor& expected = factor_of(planted.modes, mode);
    const Factor& actual = factor_of(found.modes, mode);
    std::ranges::set_intersection(expected.support, actual.support, std::back_inserter(shared));
    total += expected.support.size();
    score.exact &= expected.support == actual.support;
    score.correlation = std::min(score.correlation, std::abs(dot(expected, actual)));
  }
  score.overlap = static_cast<double>(shared.size()) / static_cast<double>(total);
  return score;
}

bool is_sparse_vector(const Factor& factor, Index size) {
  const std::vector<Index>& support = factor.support;
  return !support.empty() && support.size() == factor.weights.size() && support.front() >= 0 &&
         support.back() < size &&
         std::ranges::adjacent_find(support, std::greater_equal()) == support.end();
}

}  // namespace

void check_truth(const Truth& truth, const Shape& shape) {
  require(truth.shape == shape, "the truth is for an array of {}, but this one is {}",
          describe(truth.shape), describe(shape));
  for (const Spike& spike : truth.components) {
    require(spike.modes.size() == 1 || spike.modes.size() == shape.size(),
            "a spike in the truth has {} modes; it needs 1 or {}", spike.modes.size(),
            shape.size());
    for (int mode = 0; mode < std::ssize(shape); ++mode) {
      require(is_sparse_vector(factor_of(spike.modes, mode), shape[mode]),
              "a support in the truth must ascend within 0 to {}, with one weight per index",
              shape[mode] - 1);
    }
  }
}

Score score(const RecoverResult& result, const Truth& truth) {
  check_truth(truth, result.shape);
  struct Pair {
    std::size_t spike;
    int component;
    SpikeScore score;
  };
  std::vector<Pair> pairs;
  for (std::size_t spike = 0; spike < truth.components.size(); ++spike) {
    for (int component = 0; component < std::ssize(result.components); ++component) {
      pairs.push_back({spike, component,
                       compare(truth.components[spike], result.components[component],
                               static_cast<int>(truth.shape.size()))});
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), [](const Pair& pair) {
    return std::pair(pair.score.overlap, pair.score.correlation);
  });

  Score total{.exact = false, .spikes = std::vector<SpikeScore>(truth.components.size())};
  std::vector<bool> used(result.components.size());
  for (const Pair& pair : pairs) {
    if (total.spikes[pair.spike].component || used[pair.component]) continue;
    used[pair.component] = true;
    total.spikes[pair.spike] = pair.score;
    total.spikes[pair.spike].component = pair.component;
  }
  total.exact = !total.spikes.empty() && std::ranges::all_of(total.spikes, &SpikeScore::exact);
  return total;
}

}  // namespace planted
