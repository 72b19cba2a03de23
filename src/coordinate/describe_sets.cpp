#include "coordinate/describe_sets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/random.hpp"
#include "spike/overlap.hpp"
#include "spike/power.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// The largest magnitude, and the sum of squares in units of it, which cannot overflow.
std::pair<double, double> unit_and_squares(const EdgeSet& edges) {
  const auto [least, most] = std::ranges::minmax(edges.values);
  const double unit = std::max(-least, most);
  double squares = 0;
  for (const double value : edges.values) squares += (value / unit) * (value / unit);
  return {unit, squares};
}

/// Calls visit(edge, places) for each edge of a layer within the supports, with its nodes' places
/// in them.
template <class Visit>
void for_each_within(const EdgeSet& edges, int layer, std::span<const Factor> factors,
                     const Visit& visit) {
  const auto all = std::views::iota(edges.layers[layer].first, edges.layers[layer].end);
  const auto first_index = [&](Edge edge) { return Index{edges.labels[edges.nodes_of(edge)[0]]}; };
  std::vector<std::uint32_t> places;
  for (const Index first : factors[0].support) {
    for (const Edge edge : std::ranges::equal_range(all, first, {}, first_index)) {
      places.clear();
      for (const Node node : edges.nodes_of(edge, layer)) {
        const auto& support = factor_of(factors, static_cast<int>(places.size())).support;
        const auto found = std::ranges::lower_bound(support, Index{edges.labels[node]});
        if (found == support.end() || *found != edges.labels[node]) break;
        places.push_back(found - support.begin());
      }
      if (std::ssize(places) == edges.layers[layer].size) visit(edge, places);
    }
  }
}

/// Backfitting: each component in turn is fitted to what the others leave. Strengths are in units
/// of the largest entry until the end.
class BlockBackfit {
 public:
  BlockBackfit(const EdgeSet& edges, const RecoverOptions& options,
               std::vector<Component>& components, Monitor& monitor)
      : order_(edges.modes()), options_(&options), components_(&components), monitor_(&monitor) {
    std::tie(unit_, squares_) = unit_and_squares(edges);
    for (const Component& component : components) {
      CoordinateTensor& block = blocks_.emplace_back();
      for_each_within(edges, 0, component.modes, [&](Edge edge, const auto& places) {
        block.indices.insert(block.indices.end(), places.begin(), places.end());
        block.values.push_back(edges.values[edge] / unit_);
      });
    }
  }

  void run() {
    constexpr int most_rounds = 10;
    std::vector<Component>& components = *components_;
    for (std::size_t at = 0; at < components.size(); ++at) start(at);
    drop_forbidden();
    double change = components.size() > 1 ? 1 : 0;
    for (int round = 0; round < most_rounds && change > 1e-6 && !monitor_->should_stop(); ++round) {
      change = 0;
      for (std::size_t at = 0; at < components.size(); ++at) {
        const Spike fitted = climb_from(at, components[at].modes);
        change += std::abs(fitted.strength - components[at].strength);
        static_cast<Spike&>(components[at]) = fitted;
      }
    }
    share_variance();
    for (Component& component : components) {
      if (options_->nonnegative.empty()) make_canonical(component, problem_of(component.modes));
      component.strength *= unit_;
    }
  }

 private:
  [[nodiscard]] SpikeProblem problem_of(std::span<const Factor> factors) const {
    SpikeProblem problem{.order = order_, .sizes = {}, .k = {}};
    for (const Factor& factor : factors) problem.k.push_back(std::ssize(factor.support));
    problem.sizes = problem.k;
    return problem;
  }

  /// Over the support of one mode.
  [[nodiscard]] std::vector<double> contract(std::size_t at, std::span<const Factor> factors,
                                             int free) const {
    const CoordinateTensor& block = blocks_[at];
    std::vector<double> slope(factor_of(factors, free).support.size());
    for (std::size_t entry = 0; entry < block.values.size(); ++entry) {
      const std::uint32_t* places = &block.indices[entry * order_];
      double product = block.values[entry];
      for (int mode = 0; mode < order_; ++mode) {
        if (mode != free) product *= factor_of(factors, mode).weights[places[mode]];
      }
      slope[places[free]] += product;
    }
    return slope;
  }

  [[nodiscard]] std::vector<double> residual_slope(std::size_t at, std::span<const Factor> factors,
                                                   int free) const {
    std::vector<double> slope = contract(at, factors, free);
    const std::vector<Index>& support = factor_of(factors, free).support;
    for (const Component& other : *components_) {
      if (&other == &(*components_)[at] || other.strength == 0) continue;
      const double scale = other.strength * alignment(factors, other.modes, order_, free);
      for (std::size_t place = 0; scale != 0 && place < support.size(); ++place) {
        slope[place] -= scale * weight_at(factor_of(other.modes, free), support[place]);
      }
    }
    return slope;
  }

  [[nodiscard]] Spike climb_from(std::size_t at, std::vector<Factor> start) const {
    const Gradient gradient = [&](std::span<const Factor> factors, int factor,
                                  std::span<const Index> /*support*/) {
      const auto along = [&](int mode) { return residual_slope(at, factors, mode); };
      const bool symmetric = factors.size() == 1;
      std::vector<double> slope = symmetric ? mean_over_modes(order_, along) : along(factor);
      const std::vector<Index>& nonnegative = options_->nonnegative;
      if (symmetric ? !nonnegative.empty() : std::ranges::count(nonnegative, factor) > 0) {
        for (double& entry : slope) entry = std::max(0.0, entry);
      }
      return slope;
    };
    const SpikeProblem problem = problem_of(start);
    return climb(gradient, problem, std::move(start),
                 {.keep_support = true, .tolerance = 1e-10, .monitor = monitor_});
  }

  /// The best of a flat start and, since signs may be mixed, some random ones.
  void start(std::size_t at) {
    const auto negative = [](double value) { return value < 0; };
    const int starts = std::ranges::any_of(blocks_[at].values, negative) ? 8 : 1;
    RandomStream random({.seed = options_->seed, .purpose = Purpose::starts});
    std::vector<Factor> factors = (*components_)[at].modes;
    const SpikeProblem problem = problem_of(factors);
    const bool signs = options_->nonnegative.empty() || factors.size() > 1;
    std::optional<Spike> best;
    for (int number = 0; number < starts; ++number) {
      for (Factor& factor : factors) {
        for (double& weight : factor.weights) weight = number > 0 && signs ? random.sign() : 1;
      }
      const Spike spike = climb_from(at, factors);
      if (!best || problem.merit(spike.strength) > problem.merit(best->strength)) best = spike;
    }
    static_cast<Spike&>((*components_)[at]) = *best;
  }

  /// The search looks at no pattern of signs, and so can find a block that the options rule out.
  void drop_forbidden() {
    for (Index at = std::ssize(blocks_) - 1; at >= 0; --at) {
      const Component& component = (*components_)[at];
      const bool has_sign =
          options_->sign != Sign::any && problem_of(component.modes).strength_has_sign();
      const bool wrong_sign =
          has_sign && (component.strength < 0) != (options_->sign == Sign::negative);
      if (!wrong_sign && (component.strength != 0 || options_->nonnegative.empty())) continue;
      components_->erase(components_->begin() + at);
      blocks_.erase(blocks_.begin() + at);
    }
  }

  void share_variance() {
    std::vector<Component>& components = *components_;
    SmallMatrix overlaps(components.size());
    std::vector<double> values(components.size());
    for (std::size_t at = 0; at < components.size(); ++at) {
      const std::vector<double> slope = contract(at, components[at].modes, 0);
      values[at] = std::inner_product(slope.begin(), slope.end(),
                                      components[at].modes[0].weights.begin(), 0.);
      for (const Component& other : std::span(components).first(at + 1)) {
        overlaps[at].push_back(alignment(components[at].modes, other.modes, order_));
      }
    }
    const std::vector<double> gains = gains_in_turn(overlaps, values);
    for (std::size_t at = 0; at < gains.size(); ++at) {
      components[at].variance_share = gains[at] / squares_;
    }
  }

  int order_;
  const RecoverOptions* options_;
  std::vector<Component>* components_;
  Monitor* monitor_;
  double unit_ = 1;
  double squares_ = 1;
  std::vector<CoordinateTensor> blocks_;  ///< Each component's entries, by place in its supports.
};

}  // namespace

std::vector<Index> indices_of(const EdgeSet& edges, std::span<const Node> nodes, int mode,
                              Index count) {
  std::vector<Index> indices;
  for (const Node node : nodes) {
    if (mode == no_mode || edges.mode_of(node) == mode) indices.push_back(edges.labels[node]);
  }
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  const Index found = std::ssize(indices);
  for (Index index = 0; std::ssize(indices) < count; ++index) {
    if (!std::binary_search(indices.begin(), indices.begin() + found, index))
      indices.push_back(index);
  }
  std::ranges::inplace_merge(indices, indices.begin() + found);
  return indices;
}

std::vector<Component> describe_node_sets(const EdgeSet& edges, std::span<const TestedSet> sets,
                                          Index k) {
  const auto [unit, squares] = unit_and_squares(edges);
  std::vector<bool> counted(edges.edge_count());
  std::vector<Component> components;
  for (const TestedSet& set : sets) {
    Component& component = components.emplace_back();
    component.significance = set.significance;
    Factor& factor = component.modes.emplace_back(indices_of(edges, set.nodes, 0, k));
    factor.weights.resize(factor.support.size());
    for (int layer = 0; layer < edges.layer_count(); ++layer) {
      double fresh = 0;
      for_each_within(edges, layer, component.modes, [&](Edge edge, const auto& places) {
        component.strength += edges.values[edge];
        for (const std::uint32_t place : places) factor.weights[place] += edges.values[edge];
        if (!counted[edge]) fresh += edges.values[edge];
        counted[edge] = true;
      });
      // What one constant on all the set's subsets of this size explains.
      const double cells = subset_count(std::ssize(factor.support), edges.layers[layer].size);
      component.variance_share += (fresh / unit) * (fresh / unit) / std::max(1.0, cells) / squares;
    }
    for (double& weight : factor.weights) weight = std::max(0.0, weight);
    normalise(factor.weights);
  }
  return components;
}

void fit_components(const EdgeSet& edges, const RecoverOptions& options,
                    std::vector<Component>& components, Monitor& monitor) {
  BlockBackfit(edges, options, components, monitor).run();
}

}  // namespace planted
