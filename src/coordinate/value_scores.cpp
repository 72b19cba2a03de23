#include "coordinate/value_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/distributions.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr int level_count = 64;
constexpr int stratum_count = 256;
constexpr std::uint8_t unscored = stratum_count - 1;

/// Calls visit(edge, nodes) for every edge, on several threads.
template <class Visit>
void parallel_edges(const EdgeSet& edges, const Visit& visit) {
  parallel_ranges(edges.edge_count(), 1U << 16U, [&](Index begin, Index end) {
    for (Index edge = begin; edge < end; ++edge) visit(edge, edges.nodes_of(edge));
  });
}

/// Subtracts an effect of each node. One with few edges keeps part of its own, which is mostly
/// chance. Returns the fall in the sum of squares.
double remove_node_effects(const EdgeSet& edges, std::vector<float>& entries) {
  constexpr double prior_edges = 2;
  std::vector<std::array<double, 2>> sums(edges.node_count());

  const double mean = std::reduce(entries.begin(), entries.end(), 0.0) / entries.size();
  parallel_for(edges.modes(), [&](Index mode) {
    for (int layer = 0; layer < edges.layer_count(); ++layer) {
      for (Edge edge = edges.layers[layer].first; edge < edges.layers[layer].end; ++edge) {
        for (const Node node : edges.nodes_of(edge, layer).subspan(mode, edges.arity(layer))) {
          sums[node][0] += entries[edge] - mean;
          sums[node][1] += 1;
        }
      }
    }
  });
  std::vector<float> effects(sums.size());
  std::ranges::transform(sums, effects.begin(),
                         [](const auto& sum) { return sum[0] / (sum[1] + prior_edges); });
  std::vector<float> fitted(entries.size());
  parallel_edges(edges, [&](Index edge, std::span<const Node> nodes) {
    for (const Node node : nodes) fitted[edge] += effects[node];
  });
  // Nodes that often meet count each other's effects, so the step is chosen by least squares.
  double along = 0;
  double squares = 1e-30;
  for (std::size_t edge = 0; edge < entries.size(); ++edge) {
    along += fitted[edge] * (entries[edge] - mean);
    squares += fitted[edge] * fitted[edge];
  }
  const double step = std::clamp(along / squares, 0.0, 1.0);
  for (std::size_t edge = 0; edge < entries.size(); ++edge) {
    entries[edge] -= static_cast<float>(mean + (step * fitted[edge]));
  }
  return step * along;
}

/// Edges in one stratum have nearly the same odds.
std::vector<std::uint8_t> stratify(const EdgeSet& edges, std::span<const float> log_rates) {
  constexpr double highest = 12;
  constexpr double width = 0.2;
  std::vector<std::uint8_t> strata(edges.edge_count());
  parallel_edges(edges, [&](Index edge, std::span<const Node> nodes) {
    const Index layer = edges.layer_of(edge);
    double log_odds = 0;
    for (const Index node : nodes) log_odds += log_rates[(node * edges.layer_count()) + layer];
    strata[edge] =
        static_cast<std::uint8_t>(std::clamp((highest - log_odds) / width, 0., unscored - 1.));
  });
  // Among hubs nearly every cell has an edge, and the odds no longer say how high a count should
  // be.
  std::vector<std::uint8_t> sorted = strata;
  const auto middle = sorted.begin() + (std::ssize(sorted) / 2);
  std::ranges::nth_element(sorted, middle);
  const double saturated = std::min(highest / width, *middle - (1 / width));
  std::ranges::replace_if(strata, [&](int stratum) { return stratum < saturated; }, unscored);
  return strata;
}

/// Cuts that are evenly spaced in normal scores, from a sample.
std::array<float, level_count> level_cuts(std::span<const float> keys) {
  constexpr std::size_t most = 1U << 16U;
  constexpr double reach = 4;
  std::vector<float> sample(std::min(keys.size(), most));
  for (std::size_t at = 0; at < sample.size(); ++at) {
    sample[at] = keys[keys.size() <= most ? at : scatter_bits(at) % keys.size()];
  }
  std::ranges::sort(sample);
  std::array<float, level_count> cuts{};
  for (int level = 0; level < level_count; ++level) {
    const double below = std::exp(log_normal_tail(reach * (1 - (2.0 * level / level_count))));
    cuts[level] = sample[static_cast<std::size_t>(below * sample.size())];
  }
  return cuts;
}

/// Replaces the counts of a stratum's levels by the mean of a normal over each level's share.
void counts_to_scores(std::span<double> levels) {
  const double total = std::reduce(levels.begin(), levels.end());
  double above = total;
  double density_below = 0;
  for (double& level : levels) {
    if (level == 0) continue;
    above -= level;
    const double density = above > 0 ? normal_density(normal_deviate(std::log(above / total))) : 0;
    level = (density_below - density) * total / level;
    density_below = density;
  }
}

/// The normal scores of the keys' ranks, within each layer and stratum.
std::vector<float> rank_scores(const EdgeSet& edges, std::span<const std::uint8_t> strata,
                               std::vector<float> keys) {
  std::vector<std::uint16_t> bins(keys.size());
  for (const EdgeLayer& layer : edges.layers) {
    if (layer.first == layer.end) continue;
    const auto cuts = level_cuts(std::span(keys).subspan(layer.first, layer.end - layer.first));
    parallel_ranges(layer.end - layer.first, 1U << 16U, [&](Index begin, Index end) {
      for (Index edge = layer.first + begin; edge < layer.first + end; ++edge) {
        int level = 0;
        for (const float cut : cuts) level += keys[edge] > cut ? 1 : 0;
        bins[edge] = (strata[edge] * level_count) + std::min(level, level_count - 1);
      }
    });
    std::vector<double> table(Index{stratum_count} * level_count);
    for (Edge edge = layer.first; edge < layer.end; ++edge) ++table[bins[edge]];
    for (Index stratum = 0; stratum < stratum_count; ++stratum) {
      counts_to_scores(std::span(table).subspan(stratum * level_count, level_count));
    }
    for (Edge edge = layer.first; edge < layer.end; ++edge) keys[edge] = table[bins[edge]];
  }
  remove_node_effects(edges, keys);
  return keys;
}

/// Values of both signs, as ranks less the slices' levels, if their signs show that slices differ
/// in level. Otherwise nothing: levels fitted to chance would swamp the slices of small scale.
std::vector<double> without_levels(const EdgeSet& edges, std::span<const std::uint8_t> strata) {
  std::vector<float> keys(edges.edge_count());
  std::ranges::transform(edges.values, keys.begin(),
                         [](double value) { return value > 0 ? 1 : -1; });
  // By chance, each node's effect explains about 1.
  const auto nodes = static_cast<double>(edges.node_count());
  if (remove_node_effects(edges, keys) < nodes + (4 * std::sqrt(2 * nodes))) return {};
  const double unit = std::abs(edges.values[edges.values.size() / 2]);
  std::ranges::transform(edges.values, keys.begin(), [&](double value) {
    return std::asinh(std::clamp(value / unit, -1e300, 1e300));
  });
  keys = rank_scores(edges, strata, std::move(keys));
  remove_node_effects(edges, keys);
  return {keys.begin(), keys.end()};
}

bool has_many_ties(std::span<const float> keys) {
  const auto cuts = level_cuts(keys);
  const auto middle = std::span(cuts).subspan(level_count * 3 / 8, level_count / 4);
  return std::ranges::adjacent_find(middle) != middle.end();
}

/// Logarithms of the magnitudes, less the slices' scales. Values with many ties, such as counts,
/// are left alone, since a scale would break the ties by slice.
std::vector<float> log_magnitudes(const EdgeSet& edges, std::span<const double> values) {
  std::vector<float> logs(edges.edge_count());
  parallel_edges(edges, [&](Index edge, std::span<const Node> /*nodes*/) {
    logs[edge] = values[edge] == 0 ? 0 : std::log(std::abs(values[edge]));
  });
  if (has_many_ties(logs)) return logs;
  for (int round = 0; round < 2; ++round) remove_node_effects(edges, logs);
  return logs;
}

}  // namespace

std::vector<ValueScore> score_values(const EdgeSet& edges, std::span<const float> log_rates,
                                     ValueRule rule, Monitor& monitor) {
  if (edges.values.empty()) return {};
  const auto [least, most] = std::ranges::minmax(edges.values);
  if (least == most) return {};
  const auto strata = stratify(edges, log_rates);
  const bool mixed = least < 0 && most > 0;
  const std::vector<double> levelled =
      mixed ? without_levels(edges, strata) : std::vector<double>();
  // Levels break ties by slice, and ranking the result again would turn that into a pattern.
  const bool tied = !levelled.empty() && has_many_ties(log_magnitudes(edges, edges.values));
  const std::vector<double>& values = levelled.empty() || tied ? edges.values : levelled;
  std::vector<float> keys = log_magnitudes(edges, values);
  std::vector<ValueScore> scores(keys.size());
  const auto fill = [&](int channel, const auto& ranked) {
    monitor.throw_if_cancelled();
    for (std::size_t edge = 0; edge < ranked.size(); ++edge) {
      if (strata[edge] != unscored) scores[edge][channel] = ranked[edge];
    }
  };
  if (rule == ValueRule::any) fill(0, rank_scores(edges, strata, keys));
  if (rule == ValueRule::any && !mixed) return scores;
  const int signed_channel = rule == ValueRule::any ? 1 : 0;
  const float floor = std::ranges::min(keys) - 1;
  for (std::size_t edge = 0; edge < keys.size(); ++edge) {
    keys[edge] = values[edge] > 0 ? keys[edge] - floor : floor - keys[edge];
  }
  tied ? fill(signed_channel, levelled) : fill(signed_channel, rank_scores(edges, strata, keys));
  return scores;
}

}  // namespace planted
