#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "coordinate/seeds.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

class Narrowing {
 public:
  explicit Narrowing(const Background& background)
      : background_(&background),
        edges_(&background.edges()),
        degrees_(edges_->node_count()),
        weights_(edges_->node_count(), 1),
        pulls_(edges_->node_count()) {
    for (int layer = 0; layer < edges_->layer_count(); ++layer) {
      double cells = 1;
      for (int mode = 0; mode < edges_->modes(); ++mode) {
        cells *= subset_count(edges_->mode_size(mode), edges_->arity(layer));
      }
      // Where every cell has an edge, only the values tell.
      presence_.push_back(1 - ((edges_->layers[layer].end - edges_->layers[layer].first) / cells));
      for (Node node = 0; node < edges_->node_count(); ++node) {
        degrees_[node] += static_cast<float>(background.degree(node, layer));
      }
    }
    pulls_ = degrees_;
    // Where edges are very rare their places tell far more than their values, which are slow to
    // get.
    visits_edges_ = edges_->layer_count() > 1 || edges_->layers[0].size > 3 ||
                    (background.has_values() && presence_[0] < 0.999F);
  }

  /// Each node's sum, over its edges, of the product of the other nodes' weights.
  void pull() {
    parallel_ranges(edges_->node_count(), 64, [&](Index begin, Index end) {
      for (Index node = begin; node < end; ++node) pulls_[node] = pull_on(node);
    });
    for (int mode = 0; mode < edges_->modes(); ++mode) standardise(mode);
  }

  /// Weights the `count` nodes of a mode that are pulled most, and appends them.
  void keep(int mode, Index count, std::vector<Node>& kept) {
    const Node first = edges_->mode_starts[mode];
    std::vector<Node> order(edges_->mode_size(mode));
    std::iota(order.begin(), order.end(), first);
    const auto stronger = [&](Node left, Node right) {
      return std::pair(pulls_[right], left) < std::pair(pulls_[left], right);
    };
    const auto last = order.begin() + count - 1;
    const auto upper = order.begin() + (count / 8);
    std::nth_element(order.begin(), last, order.end(), stronger);
    std::nth_element(order.begin(), upper, last, stronger);
    // The cap keeps a few nodes from taking all the weight.
    const float floor = pulls_[*last];
    const float range = pulls_[*upper] - floor;
    std::fill_n(weights_.begin() + first, order.size(), 0);
    for (const Node node : std::span(order).first(count)) {
      weights_[node] = 0.2F + (range > 0 ? std::min(1.0F, (pulls_[node] - floor) / range) : 0);
      kept.push_back(node);
    }
  }

 private:
  [[nodiscard]] float pull_on(Node node) const {
    double sum = 0;
    for (const EdgeLink& link : background_->incidence().links(node)) {
      float product = weights_[link.first] * (link.second == node ? 1 : weights_[link.second]);
      if (visits_edges_ && product != 0) {
        const int layer = edges_->layer_of(link.edge);
        product = presence_[layer] + background_->score(link.edge)[0];
        for_each_other(*edges_, node, link, layer, [&](Node other) { product *= weights_[other]; });
      }
      sum += background_->hidden(link.edge) ? 0 : product;
    }
    return static_cast<float>(sum);
  }

  void standardise(int mode) {
    const auto nodes = std::views::iota(edges_->mode_starts[mode], edges_->mode_starts[mode + 1]);
    double volume = 1e-30;
    for (const Node node : nodes) volume += degrees_[node] * weights_[node];
    // A node cannot be pulled by its own weight.
    const double others =
        edges_->modes() > 1 ? 0 : (1.0 * edges_->members.size() / edges_->edge_count()) - 1;
    const auto exposure = [&](Node node) {
      return degrees_[node] *
             std::max(0.0, 1 - (others * degrees_[node] * weights_[node] / volume));
    };
    double pulled = 0;
    double exposed = 1e-30;
    for (const Node node : nodes) {
      pulled += pulls_[node];
      exposed += exposure(node);
    }
    for (const Node node : nodes) {
      pulls_[node] =
          (pulls_[node] - (exposure(node) * pulled / exposed)) / std::sqrt(degrees_[node] + 1);
    }
  }

  const Background* background_;
  const EdgeSet* edges_;
  bool visits_edges_ = false;  ///< Otherwise the links say enough.
  std::vector<float> presence_;
  std::vector<float> degrees_;
  std::vector<float> weights_;
  std::vector<float> pulls_;
};

}  // namespace

std::vector<std::vector<Node>> narrow_down(const Background& background, int rounds,
                                           Monitor& monitor) {
  constexpr Index fewest = 12;
  const EdgeSet& edges = background.edges();
  Narrowing narrowing(background);
  std::vector<std::vector<Node>> sets;
  for (int round = 0; round <= rounds && !monitor.should_stop(); ++round) {
    if (round > 0) narrowing.pull();
    std::vector<Node>& kept = sets.emplace_back();
    // Most rounds go to the early, wide sets, where a faint block has yet to emerge.
    const double progress = std::pow(static_cast<double>(round) / rounds, 1.5);
    for (int mode = 0; mode < edges.modes(); ++mode) {
      const Index wanted = background.wanted_size(mode);
      const double last = std::min(wanted > 0 ? wanted : fewest, edges.mode_size(mode));
      const double first = std::max(last, 0.5 * edges.mode_size(mode));
      narrowing.keep(mode, std::llround(first * std::pow(last / first, progress)), kept);
    }
  }
  return sets;
}

}  // namespace planted
