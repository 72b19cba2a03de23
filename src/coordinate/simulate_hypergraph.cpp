#include "planted/simulate_hypergraph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinate/edges.hpp"
#include "core/buffer.hpp"
#include "core/job.hpp"
#include "core/random.hpp"
#include "core/require.hpp"
#include "tensor/geometry.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

/// Draws the subsets of some nodes, each with chance min(1, density * product of rates), in time
/// that follows the number drawn. Nodes of nearly one rate form a class. Within each choice of
/// classes, geometric jumps pass over the cells at the highest chance, and the rest is thinning.
class EdgeSampler {
 public:
  using Visit = std::function<void(std::span<const Index>)>;

  /// The rates must descend.
  EdgeSampler(std::span<const double> rates, int order, RandomStream& random, Monitor& monitor)
      : rates_(rates), order_(order), random_(&random), monitor_(&monitor) {
    for (Index node = 0; node < std::ssize(rates); ++node) {
      if (node == 0 || rates[node] < rates[class_starts_.back()] / 1.5)
        class_starts_.push_back(node);
    }
    class_starts_.push_back(std::ssize(rates));
  }

  void draw(double density, const Visit& visit) {
    density_ = density;
    visit_ = &visit;
    const auto classes = std::span(classes_).first(order_);
    for (bool more = density > 0 && !rates_.empty(); more;) {
      jump_through_cells();
      Multisets::advance(classes);
      more = std::ranges::max(classes) + 1 < std::ssize(class_starts_);
    }
  }

 private:
  [[nodiscard]] Index first_of(int slot) const { return class_starts_[classes_[slot]]; }
  [[nodiscard]] Index size_of(int slot) const {
    return class_starts_[classes_[slot] + 1] - first_of(slot);
  }

  /// The cells are ordered tuples, of which only the ascending ones stand for subsets.
  void jump_through_cells() {
    double ceiling = density_;
    for (int slot = 0; slot < order_; ++slot) ceiling *= rates_[first_of(slot)];
    ceiling = std::min(1.0, ceiling);
    const double per_cell = -std::log1p(-ceiling);
    Cell places{};
    for (int step = 0;; step = 1) {
      if (++jumps_ % 4096 == 0 && monitor_->should_stop()) throw Cancelled();
      const double gap = -std::log1p(-random_->uniform()) / per_cell;
      if (!advance(places, step + std::floor(gap))) return;
      Cell nodes{};
      double chance = density_;
      bool ascends = true;
      for (int slot = 0; slot < order_; ++slot) {
        nodes[slot] = first_of(slot) + places[slot];
        chance *= rates_[nodes[slot]];
        ascends &= slot == 0 || nodes[slot] > nodes[slot - 1];
      }
      if (ascends && random_->uniform() * ceiling < chance)
        (*visit_)(std::span(nodes).first(order_));
    }
  }

  /// Adds to a number whose digits are the places. False if it passes the last cell.
  bool advance(Cell& places, double distance) {
    constexpr double exact = 0x1p44;
    for (int slot = order_ - 1; slot >= 0 && distance > 0; --slot) {
      if (!(distance < 1e200)) return false;
      const auto size = static_cast<double>(size_of(slot));
      const double total = distance + static_cast<double>(places[slot]);
      // A double does not hold the last digits of a long jump, which are as good as uniform.
      places[slot] =
          total < exact ? static_cast<Index>(total) % size_of(slot) : random_->below(size_of(slot));
      distance = std::floor(total / size);
    }
    return distance == 0;
  }

  std::span<const double> rates_;
  int order_;
  RandomStream* random_;
  Monitor* monitor_;
  std::vector<Index> class_starts_;
  Cell classes_{};
  double density_ = 0;
  const Visit* visit_ = nullptr;
  Index jumps_ = 0;
};

void settle_simulation(SimulateHypergraphOptions& options) {
  constexpr Index most_nodes = 100'000'000;
  constexpr double default_degree = 20;
  require(options.order >= min_order && options.order <= max_order,
          "order is {}; it must be from {} to {}", options.order, min_order, max_order);
  require(options.n >= options.order && options.n <= most_nodes,
          "n is {}; it must be between the order, {}, and {}", options.n, options.order,
          most_nodes);
  require(options.k == 0 || (options.k >= options.order && options.k <= options.n),
          "k is {}; it must be 0, or between the order, {}, and n, {}", options.k, options.order,
          options.n);
  if (!options.density) {
    options.density =
        std::min(0.1, default_degree / subset_count(options.n - 1, options.order - 1));
  }
  require(*options.density >= 0 && *options.density <= 1, "density is {}; it must be from 0 to 1",
          *options.density);
  require(options.inside >= 0 && options.inside <= 1, "inside is {}; it must be from 0 to 1",
          options.inside);
  require(options.hubs >= 0 && options.hubs <= options.n - options.k,
          "hubs is {}; it must be between 0 and n - k, {}", options.hubs, options.n - options.k);
  require(options.hub_rate >= 1 && options.hub_rate <= 1e6,
          "the hubs' rate is {}; it must be from 1 to 1e6", options.hub_rate);
  const double exponent = options.power_law.value_or(3);
  require(exponent > 2 && exponent <= 100,
          "the power law's exponent is {}; it must be above 2 and at most 100", exponent);
  options.control.on_progress = {};
}

/// Descending: the quantiles of the power law, of which the first are the hubs'.
std::vector<double> node_rates(const SimulateHypergraphOptions& options) {
  std::vector<double> rates(options.n, 1);
  if (options.power_law) {
    for (Index node = 0; node < options.n; ++node) {
      rates[node] = std::pow(node + 1.0, -1 / (*options.power_law - 1));
    }
    const double mean = std::reduce(rates.begin(), rates.end()) / options.n;
    for (double& rate : rates) rate /= mean;
  }
  for (Index hub = 0; hub < options.hubs; ++hub) rates[hub] *= options.hub_rate;
  return rates;
}

/// At least the expected number of edges. Throws InputError if they could not be held.
double edges_to_expect(const SimulateHypergraphOptions& options, std::span<const double> rates) {
  const double mean = std::reduce(rates.begin(), rates.end()) / options.n;
  const double chance = std::min(1.0, *options.density * std::pow(mean, options.order));
  const double edges = (chance * subset_count(options.n, options.order)) +
                       (options.inside * subset_count(options.k, options.order));
  const double most = std::min(3e8, installed_memory() / 200);
  require(edges <= most, "that is about {:.3g} edges, and the most is {:.3g}; lower the density",
          edges, most);
  return edges;
}

/// Numbers the nodes at random, except that the last number goes to a node with an edge, and sorts
/// the edges, so that neither order tells what was planted.
void disguise(SimulatedHypergraph& simulated, std::vector<Index> planted, RandomStream& random,
              Monitor& monitor) {
  Hypergraph& hypergraph = simulated.hypergraph;
  require(!hypergraph.ends.empty(), "no edge was drawn; raise the density");
  std::vector<std::uint32_t> numbers(hypergraph.nodes);
  for (Index node = 0; node < hypergraph.nodes; ++node) {
    numbers[node] = node;
    std::swap(numbers[node], numbers[random.below(node + 1)]);
  }
  const auto number_of = [&](std::uint32_t node) { return numbers[node]; };
  std::swap(numbers[std::ranges::max(hypergraph.members, {}, number_of)],
            *std::ranges::max_element(numbers));
  for (std::uint32_t& node : hypergraph.members) node = numbers[node];
  const EdgeSet sorted = collect_edges(hypergraph, monitor);
  std::ranges::transform(sorted.members, hypergraph.members.begin(),
                         [&](Node node) { return sorted.labels[node]; });
  for (Index& node : planted) node = numbers[node];
  std::ranges::sort(planted);
  for (Spike& spike : simulated.truth.components) {
    spike.modes = {{planted, std::vector(planted.size(), 1 / std::sqrt(planted.size()))}};
  }
}

void draw_hypergraph(SimulatedHypergraph& simulated, Monitor& monitor) {
  const SimulateHypergraphOptions& options = simulated.settings;
  Hypergraph& hypergraph = simulated.hypergraph;
  const std::vector<double> rates = node_rates(options);
  monitor.begin_stage("simulating", std::log(1 + edges_to_expect(options, rates)));
  RandomStream random({.seed = options.seed, .purpose = Purpose::planted_edges});
  std::vector<Index> planted = random.distinct(options.k, options.n - options.hubs);
  std::vector<bool> is_planted(options.n);
  for (Index& node : planted) {
    node += options.hubs;
    is_planted[node] = true;
  }
  const auto end_edge = [&] {
    hypergraph.ends.push_back(std::ssize(hypergraph.members));
    monitor.advance(1);
  };
  const std::vector<double> flat(options.k, 1);
  EdgeSampler(flat, options.order, random, monitor).draw(options.inside, [&](auto places) {
    for (const Index place : places) hypergraph.members.push_back(planted[place]);
    end_edge();
  });
  if (options.k > 0) {
    simulated.truth.components.push_back({static_cast<double>(hypergraph.ends.size()), {}});
  }
  EdgeSampler(rates, options.order, random, monitor).draw(*options.density, [&](auto nodes) {
    if (std::ranges::all_of(nodes, [&](Index node) -> bool { return is_planted[node]; })) return;
    hypergraph.members.insert(hypergraph.members.end(), nodes.begin(), nodes.end());
    end_edge();
  });
  disguise(simulated, std::move(planted), random, monitor);
}

}  // namespace

SimulatedHypergraph simulate_hypergraph(const SimulateHypergraphOptions& options) {
  Monitor monitor(options.control);
  SimulatedHypergraph simulated{
      .hypergraph = {.nodes = options.n}, .truth = {}, .settings = options};
  settle_simulation(simulated.settings);
  simulated.truth.shape.assign(options.order, options.n);
  if (!run_cancellable(options.control.threads, [&] { draw_hypergraph(simulated, monitor); })) {
    simulated.status = monitor.status();
    simulated.hypergraph = {.nodes = options.n};
    simulated.truth.components.clear();
  }
  simulated.seconds = monitor.seconds();
  return simulated;
}

}  // namespace planted
