#include "coordinate/seeds.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr Index wanted_seeds = 1U << 16U;

bool more_promising(const SeedEdge& left, const SeedEdge& right) {
  return std::tie(right.promise, left.edge, left.partner) <
         std::tie(left.promise, right.edge, right.partner);
}

void keep_best(std::vector<SeedEdge>& seeds, Index count) {
  if (std::ssize(seeds) <= count) return;
  std::nth_element(seeds.begin(), seeds.begin() + count, seeds.end(), more_promising);
  seeds.resize(count);
}

/// A node's edges of two nodes, which come first, and its larger ones.
std::array<std::span<const EdgeLink>, 2> pairs_and_larger(const Incidence& incidence, Node node) {
  const auto links = incidence.links(node);
  const auto larger = std::ranges::partition_point(
      links, [&](const EdgeLink& link) { return link.second == node; });
  return {std::span(links.begin(), larger), std::span(larger, links.end())};
}

/// Counts how often one node meets each other node. One per thread.
class MeetingCounter {
 public:
  MeetingCounter(const Background& background, Index busiest)
      : background_(&background),
        edges_(&background.edges()),
        incidence_(&background.incidence()),
        busiest_(busiest),
        counts_(edges_->node_count()),
        meetings_(edges_->node_count()) {}

  /// A seed for each of the node's larger edges.
  void through_edges(Node node, std::vector<SeedEdge>& seeds) {
    const auto links = pairs_and_larger(*incidence_, node)[1];
    const auto others = [&](const EdgeLink& link, const auto& visit) {
      for_each_other(*edges_, node, link, edges_->layer_of(link.edge), visit);
    };
    const int modes = edges_->modes();
    tally(modes == 1 ? 1 : (modes - 1.0) / modes, [&](const auto& meet) {
      for (const EdgeLink& link : links) {
        others(link, [&](Node other) { meet(other, link.edge, std::optional<Edge>()); });
      }
    });
    for (const EdgeLink& link : links) {
      float promise = 0;
      int pairs = 0;
      others(link, [&](Node other) {
        promise += counts_[other] > 1 ? meetings_[other].promise : 0;
        ++pairs;
      });
      if (promise > 0 || seeds.empty()) seeds.push_back({2 * promise / pairs, link.edge, node});
    }
    clear();
  }

  /// A seed for each node that shares neighbours with this one.
  void through_neighbours(Node node, std::vector<SeedEdge>& seeds) {
    const auto links = pairs_and_larger(*incidence_, node)[0];
    if (links.empty()) return;
    tally(1.0 / edges_->modes(), [&](const auto& meet) {
      for (const EdgeLink& link : links) {
        if (incidence_->degree(link.first) > busiest_) continue;
        const auto onwards = pairs_and_larger(*incidence_, link.first)[0];
        for (const EdgeLink& next : onwards) {
          if (next.first != node) meet(next.first, link.edge, std::optional(next.edge));
        }
      }
    });
    seeds.push_back({0, links[0].edge, node});
    for (const Node other : repeated_) {
      seeds.push_back({meetings_[other].promise, meetings_[other].edge, other});
    }
    clear();
  }

 private:
  struct Meeting {
    ValueScore scores = {};
    float promise = 0;
    Edge edge = 0;
  };

  /// walk(meet) calls meet(other, edge, onward edge) for every meeting. `reachable` is the share of
  /// all links that belong to nodes which could be met.
  template <class Walk>
  void tally(double reachable, const Walk& walk) {
    double total = 0;
    walk([&](Node other, Edge edge, std::optional<Edge> /*onward*/) {
      const std::uint32_t count = ++counts_[other];
      ++total;
      if (count == 1) met_.push_back(other);
      if (count != 2) return;
      repeated_.push_back(other);
      meetings_[other] = {.edge = edge};
    });
    if (background_->has_values() && !repeated_.empty()) {
      walk([&](Node other, Edge edge, std::optional<Edge> onward) {
        if (counts_[other] < 2) return;
        const ValueScore score = background_->score(edge);
        const ValueScore factor = onward ? background_->score(*onward) : ValueScore{1, 1};
        meetings_[other].scores[0] += score[0] * factor[0];
        meetings_[other].scores[1] += score[1] * factor[1];
      });
    }
    const double per_link = total / (reachable * static_cast<double>(edges_->members.size()));
    for (const Node other : repeated_) {
      Meeting& meeting = meetings_[other];
      const double expected = per_link * static_cast<double>(incidence_->degree(other));
      const double further = counts_[other] - 1;
      const double lean = std::max(meeting.scores[0], std::abs(meeting.scores[1]));
      meeting.promise = lean * lean / (2 * counts_[other]);
      if (further <= expected) continue;
      meeting.promise += (further * std::log(further / expected)) - further + expected;
    }
  }

  void clear() {
    for (const Node other : met_) counts_[other] = 0;
    met_.clear();
    repeated_.clear();
  }

  const Background* background_;
  const EdgeSet* edges_;
  const Incidence* incidence_;
  Index busiest_;
  std::vector<std::uint32_t> counts_;
  std::vector<Meeting> meetings_;
  std::vector<Node> met_;
  std::vector<Node> repeated_;
};

/// The share of the nodes whose neighbours can be followed within the work.
double affordable_share(const Background& background, Index busiest, double work) {
  double steps = 1;
  for (Node node = 0; node < background.edges().node_count(); ++node) {
    const auto pairs =
        static_cast<double>(pairs_and_larger(background.incidence(), node)[0].size());
    if (background.incidence().degree(node) <= busiest) steps += pairs * pairs;
  }
  return std::min(1.0, work / steps / (background.has_values() ? 2 : 1));
}

}  // namespace

std::vector<SeedEdge> rank_seeds(const Background& background, double work, std::uint64_t seed,
                                 Monitor& monitor) {
  constexpr Index piece_size = 128;
  const Index nodes = background.edges().node_count();
  // Sharing a hub says little, and there are very many ways to do it.
  const Index busiest = 200 + (20 * std::ssize(background.edges().members) / nodes);
  const double share = affordable_share(background, busiest, work);
  const Index per_node = divide_up(wanted_seeds, static_cast<Index>(share * nodes) + 1);
  std::vector<std::optional<MeetingCounter>> counters(thread_count());
  std::vector<std::vector<SeedEdge>> kept(thread_count());
  parallel_ranges(nodes, piece_size, [&](Index begin, Index end) {
    if (monitor.should_stop() && begin > 0) return;
    auto& counter = counters[thread_slot()];
    if (!counter) counter.emplace(background, busiest);
    std::vector<SeedEdge>& best = kept[thread_slot()];
    std::vector<SeedEdge> own;
    for (Index node = begin; node < end; ++node) {
      own.clear();
      counter->through_edges(node, own);
      const double draw = static_cast<double>(scatter_bits(node + scatter_bits(seed))) * 0x1p-64;
      if (draw <= share || node == 0) counter->through_neighbours(node, own);
      keep_best(own, per_node);
      best.insert(best.end(), own.begin(), own.end());
    }
    if (std::ssize(best) > 4 * wanted_seeds) keep_best(best, wanted_seeds);
  });
  std::vector<SeedEdge> seeds;
  for (const auto& best : kept) seeds.insert(seeds.end(), best.begin(), best.end());
  keep_best(seeds, wanted_seeds);
  std::ranges::sort(seeds, more_promising);
  // Each node of an edge may have offered it.
  std::vector<bool> offered(background.edges().edge_count());
  std::vector<SeedEdge> distinct;
  for (const SeedEdge& next : seeds) {
    const bool bare = std::ranges::count(background.edges().nodes_of(next.edge), next.partner) > 0;
    if (!bare || !offered[next.edge]) distinct.push_back(next);
    offered[next.edge] = true;
  }
  return distinct;
}

}  // namespace planted
