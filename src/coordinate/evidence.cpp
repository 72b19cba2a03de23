#include "coordinate/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "coordinate/rates.hpp"
#include "core/distributions.hpp"

namespace planted {
namespace {

/// ln C(total, taken), or slightly more where differences of log_gamma would cancel.
double log_choices(double total, double taken) {
  const double ordered = total < 1e9 ? log_gamma(total + 1) - log_gamma(total - taken + 1)
                                     : taken * std::log(total - ((taken - 1) / 2));
  return ordered - log_gamma(taken + 1);
}

/// Minus the logarithm of a prior on 1, ..., most that is in proportion to 1 / count.
double price_of_count(double count, double most) { return std::log(count * (1 + std::log(most))); }

/// Against the alternative that the edges lie anywhere in the set with equal chance. The null's
/// chance that no cell has an edge is bounded above by Jensen's inequality.
double pattern_evidence(const EdgeSet& edges, const SetTotals& totals, int layer) {
  const EdgeSums& inside = totals.layers[layer].inside;
  if (inside.count == 0) return 0;
  const double cells = totals.cells(edges, layer);
  const double log_odds = totals.mean_log_odds(edges, layer);
  if (inside.count <= cells * chance_of_log_odds(log_odds)) return 0;
  const double per_cell = std::max(log_odds, 0.0) + std::log1p(std::exp(-std::abs(log_odds)));
  return (cells * per_cell) - inside.log_odds - log_choices(cells, inside.count) -
         price_of_count(inside.count, std::min<double>(cells, edges.edge_count()));
}

/// The sum of the scores in the channel that stands out more.
std::pair<int, double> leading_scores(const SetTotals& totals) {
  EdgeSums all;
  for (const LayerTotals& layer : totals.layers) all.add(layer.inside, 1);
  const double upwards = std::max(0.0, all.scores[0]);
  return upwards >= std::abs(all.scores[1]) ? std::pair(0, upwards) : std::pair(1, all.scores[1]);
}

/// Against scores whose common mean is drawn from N(0, 1), in either of the two channels.
double value_evidence(const SetTotals& totals, double count) {
  const double sum = leading_scores(totals).second;
  return (((sum * sum / (count + 1)) - std::log(count + 1)) / 2) - std::numbers::ln2;
}

}  // namespace

double SetTotals::edge_count() const {
  double count = 0;
  for (const LayerTotals& layer : layers) count += layer.inside.count;
  return count;
}

double SetTotals::cells(const EdgeSet& edges, int layer) const {
  double product = 1;
  for (int mode = 0; mode < edges.modes(); ++mode) {
    product *= subset_count(sizes[mode], edges.arity(layer));
  }
  return std::max(product, layers[layer].inside.count);
}

double SetTotals::mean_log_odds(const EdgeSet& edges, int layer) const {
  double sum = 0;
  for (int mode = 0; mode < edges.modes(); ++mode) {
    sum += layers[layer].log_rates[mode] / std::max<double>(1, sizes[mode]);
  }
  return sum * edges.arity(layer);
}

double block_evidence(const Background& background, const SetTotals& totals) {
  constexpr double fewest_edges = 3;
  const double count = totals.edge_count();
  if (count == 0) return -std::numeric_limits<double>::infinity();
  // The alternative may differ from the null in any layer, and in the values. The prior gives a
  // choice of j of these parts the weight parts^-j, and those weights sum to less than e - 1.
  const EdgeSet& edges = background.edges();
  const int parts = edges.layer_count() + (background.has_values() ? 1 : 0);
  const double per_part = std::log(parts);
  double evidence = parts > 1 ? -std::log(std::numbers::e - 1) : 0;
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    evidence += std::max(0.0, pattern_evidence(edges, totals, layer) - per_part);
  }
  if (background.has_values()) evidence += std::max(0.0, value_evidence(totals, count) - per_part);
  if (count >= fewest_edges) return evidence;
  // One or two edges are no block, however unlikely they are.
  return std::min(evidence, 0.0);
}

double net_evidence(const Background& background, const SetTotals& totals) {
  double evidence = block_evidence(background, totals);
  if (std::isinf(evidence)) return evidence;
  for (int mode = 0; mode < background.edges().modes(); ++mode) {
    const auto nodes = static_cast<double>(background.edges().mode_size(mode));
    const Index wanted = background.wanted_size(mode);
    const auto size = static_cast<double>(wanted > 0 ? wanted : totals.sizes[mode]);
    evidence -= log_choices(nodes, size) + (wanted > 0 ? 0 : price_of_count(size, nodes));
  }
  return evidence;
}

void NodePrices::set(const Background& background, const SetTotals& totals, int mode) {
  // A set that is still small must look for high values before it has seen any.
  constexpr double least_shift = 0.3;
  const EdgeSet& edges = background.edges();
  const auto [channel, sum] = leading_scores(totals);
  const double mean = std::abs(sum) / (totals.edge_count() + 1);
  const double shift = background.has_values() ? std::max(least_shift, mean) : 0;
  per_score_ = {};
  per_score_[channel] = std::copysign(shift, sum);
  layers_.resize(edges.layer_count());
  const double size = std::max<double>(1, totals.sizes[mode]);
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    const double cells = totals.cells(edges, layer);
    const double count = totals.layers[layer].inside.count;
    const double chance = chance_of_log_odds(totals.mean_log_odds(edges, layer));
    layers_[layer] = {
        .per_edge = std::log((count + 0.5) / (cells - count + 0.5)) - (shift * shift / 2),
        .per_rate = chance * cells * edges.arity(layer) / size,
        .mean_rate = totals.layers[layer].log_rates[mode] / size};
  }
}

}  // namespace planted
