#include "coordinate/sets.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "coordinate/set_finder.hpp"
#include "core/random.hpp"
#include "spike/settings.hpp"

namespace planted {
namespace {

/// The logarithm of a set's p-value. It is called once for each set, in the order found.
using SetTest = std::function<double(const FoundSet&)>;

/// The nodes, in every mode, of the indices that have most of the block's edges.
std::vector<Node> tie_modes(const Background& background, std::span<const Node> nodes) {
  const EdgeSet& edges = background.edges();
  std::map<std::uint32_t, Index> counts;
  for (const Node node : nodes) counts[edges.labels[node]] = 0;
  for (const Edge edge : background.edges_inside(nodes)) {
    for (const Node node : edges.nodes_of(edge)) ++counts[edges.labels[node]];
  }
  std::vector<std::pair<std::uint32_t, Index>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return -entry.second; });
  const Index wanted = background.wanted_size(0);
  ranked.resize(
      std::min<Index>(std::ssize(ranked), wanted > 0 ? wanted : std::ssize(nodes) / edges.modes()));
  std::vector<Node> tied;
  for (int mode = 0; mode < edges.modes(); ++mode) {
    const auto labels =
        std::span(edges.labels).subspan(edges.mode_starts[mode], edges.mode_size(mode));
    for (const auto& [label, count] : ranked) {
      const auto found = std::ranges::lower_bound(labels, label);
      if (found != labels.end() && *found == label) tied.push_back(&*found - edges.labels.data());
    }
  }
  return tied;
}

class SetLister {
 public:
  SetLister(const SetRule& rule, bool tied, Monitor& monitor, RecoverResult& result)
      : rule_(&rule), tied_(tied), monitor_(&monitor), result_(&result) {}

  std::vector<TestedSet> by_bound(const EdgeSet& edges) {
    return list(edges, [](const FoundSet& set) { return -set.evidence; });
  }

  /// Each edge goes to the search or to the test, by the toss of a coin.
  std::vector<TestedSet> by_holdout(const EdgeSet& edges) {
    RandomStream random({.seed = result_->settings.seed, .purpose = Purpose::split});
    std::vector<std::uint8_t> halves(edges.edge_count());
    for (std::uint8_t& half : halves) half = random.bits() & 1U;
    const EdgeSet held = select_edges(edges, halves, 1);
    Background unseen(held, *rule_, *monitor_);
    NodeSet tested(unseen);
    return list(select_edges(edges, halves, 0), [&](const FoundSet& set) {
      tested.assign(set.nodes);
      const double evidence = block_evidence(unseen, tested.totals());
      unseen.hide(unseen.edges_inside(set.nodes));
      unseen.refit();
      return -evidence;
    });
  }

  /// Every set is compared with the best of each copy. Those are searched after the first set is
  /// known, so that a time limit leaves an answer, with the p-value that the finished copies give.
  std::vector<TestedSet> by_permutation(const EdgeSet& edges) {
    std::optional<std::vector<double>> rivals;
    return list(edges, [&](const FoundSet& set) {
      if (!rivals) rivals = best_of_copies(edges);
      const double beaten_by =
          std::ranges::count_if(*rivals, [&](double rival) { return rival >= set.evidence; });
      return std::log((1 + beaten_by) / (1.0 + rivals->size()));
    });
  }

 private:
  FoundSet next_set(SetFinder& finder, const Background& background) const {
    FoundSet set = finder.next();
    if (!tied_ || set.nodes.empty()) return set;
    return finder.evaluate(tie_modes(background, set.nodes));
  }

  std::vector<double> best_of_copies(const EdgeSet& edges) {
    const RecoverOptions& options = result_->settings;
    std::vector<double> best;
    monitor_->begin_stage("permutations",
                          std::log(options.permutations * search_budget(edges, options.effort)));
    try {
      for (int copy = 0; copy < options.permutations; ++copy) {
        const EdgeSet shuffled = shuffle_edges(edges, options.seed, copy, *monitor_);
        Background background(shuffled, *rule_, *monitor_);
        SetFinder finder(background, options, *monitor_);
        const double evidence = next_set(finder, background).evidence;
        if (monitor_->should_stop()) break;
        best.push_back(evidence);
      }
    } catch (const Cancelled&) {
      return best;
    }
    return best;
  }

  std::vector<TestedSet> list(const EdgeSet& edges, const SetTest& test) {
    const RecoverOptions& options = result_->settings;
    Background background(edges, *rule_, *monitor_);
    SetFinder finder(background, options, *monitor_);
    std::vector<TestedSet> sets;
    Ending& ending = result_->ending;
    ending = options.components ? Ending::count : Ending::limit;
    while (std::ssize(sets) < options.components.value_or(most_automatic_components)) {
      monitor_->begin_stage("searching", std::log(search_budget(edges, options.effort)));
      const FoundSet set = next_set(finder, background);
      if (set.nodes.empty()) {
        ending = Ending::explained;
        break;
      }
      const Significance significance{.log_p_value = std::min(0.0, test(set)),
                                      .null = Null::degrees};
      if (!options.components && !is_significant(significance, options)) {
        ending = Ending::not_significant;
        result_->next = significance;
        break;
      }
      sets.push_back({set.nodes, significance});
      if (monitor_->should_stop()) break;
      background.hide(background.edges_inside(set.nodes));
      background.refit();
    }
    if (monitor_->status() != Status::done) ending = Ending::stopped;
    std::ranges::stable_sort(sets, {},
                             [](const TestedSet& set) { return set.significance.log_p_value; });
    return sets;
  }

  const SetRule* rule_;
  bool tied_;
  Monitor* monitor_;
  RecoverResult* result_;
};

}  // namespace

std::vector<TestedSet> find_sets(const EdgeSet& edges, const SetRule& rule, bool tied,
                                 Monitor& monitor, RecoverResult& result) {
  SetLister lister(rule, tied, monitor, result);
  if (result.settings.test == SignificanceTest::holdout) return lister.by_holdout(edges);
  if (result.settings.test == SignificanceTest::permutation) return lister.by_permutation(edges);
  return lister.by_bound(edges);
}

}  // namespace planted
