#include "coordinate/set_finder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "coordinate/rates.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

/// Evidence that noise does not reach, so that a search for something better can end.
constexpr double clear_evidence = 20;
constexpr int reach_count = 4;

}  // namespace

double search_budget(const EdgeSet& edges, double effort) {
  return effort * std::clamp(400.0 * edges.members.size(), 4e6, 3e8);
}

SetFinder::SetFinder(Background& background, const RecoverOptions& options, Monitor& monitor)
    : background_(&background),
      monitor_(&monitor),
      budget_(search_budget(background.edges(), options.effort)),
      seeds_(rank_seeds(background, budget_ / 2, options.seed, monitor)),
      next_seeds_(reach_count),
      sets_(thread_count()) {}

FoundSet SetFinder::next() {
  if (background_->visible_count() == 0 || seeds_.empty()) return {};
  for (Lead& lead : leads_) lead.stage = Stage::stale;
  // Many components share the budget of three.
  const double start = spent_;
  const double allowed = std::clamp((3 * budget_) - spent_, budget_ / 16, budget_);
  FoundSet best = best_lead();
  bool narrowed = false;
  for (bool first = true; first || best.evidence < clear_evidence; first = false) {
    if (!first && monitor_->should_stop()) break;
    const bool exhausted = spent_ - start >= allowed || next_seeds_[0] >= std::ssize(seeds_);
    if (!first && !narrowed && (exhausted || spent_ - start >= allowed / 16)) {
      try_narrowing();
      narrowed = true;
    } else if (first || !exhausted) {
      try_seeds();
    } else {
      break;
    }
    best = best_lead();
  }
  if (next_seeds_[0] >= std::ssize(seeds_)) next_seeds_.assign(reach_count, 0);
  if (std::isinf(best.evidence)) return {};
  if (best.evidence <= 0) return best;
  FoundSet part = separate(best);
  if (part.nodes != best.nodes) return part;
  // Sharpening can take in a whole neighbouring block.
  const FoundSet sharper = sharpen(best);
  return sharper.nodes.size() > best.nodes.size() ? separate(sharper) : sharper;
}

NodeSet& SetFinder::own_set() {
  std::optional<NodeSet>& set = sets_[thread_slot()];
  if (!set) set.emplace(*background_);
  return *set;
}

FoundSet SetFinder::evaluate(std::span<const Node> nodes) {
  own_set().assign(nodes);
  return as_found(own_set());
}

FoundSet SetFinder::polish(std::span<const Node> nodes) {
  own_set().assign(nodes);
  return polish_set(own_set(), *monitor_);
}

/// Hiding edges seldom adds to a set's evidence, so only the leader is ever brought up to date.
FoundSet SetFinder::best_lead() {
  constexpr std::size_t most_leads = 200;
  const auto weaker = [](const Lead& lead) { return -lead.set.evidence; };
  while (!leads_.empty()) {
    std::ranges::stable_sort(leads_, {}, weaker);
    const auto repeats = std::ranges::unique(leads_, [](const Lead& one, const Lead& other) {
      return one.stage == other.stage && one.set.nodes == other.set.nodes;
    });
    leads_.erase(repeats.begin(), repeats.end());
    if (leads_.size() > most_leads) leads_.erase(leads_.begin() + most_leads, leads_.end());
    Lead& lead = leads_[0];
    if (lead.stage == Stage::polished) break;
    lead = lead.stage == Stage::stale ? Lead{evaluate(lead.set.nodes), Stage::evaluated}
                                      : Lead{polish(lead.set.nodes), Stage::polished};
  }
  collect_work();
  return leads_.empty() ? FoundSet{} : leads_[0].set;
}

void SetFinder::try_seeds() {
  // Each doubling of the reach gets half as many batches, and starts again from the best seeds.
  const int level = std::min(std::countr_zero<std::uint64_t>(++batches_), reach_count - 1);
  const Index reach = (background_->edges().modes() == 1 ? 12 : 7) << level;
  const Index count = std::clamp<Index>(8 * batches_, 16, 128) >> level;
  std::vector<SeedEdge> batch;
  for (Index& next = next_seeds_[level]; next < std::ssize(seeds_) && std::ssize(batch) < count;
       ++next) {
    if (!background_->hidden(seeds_[next].edge)) batch.push_back(seeds_[next]);
  }
  std::vector<FoundSet> grown(batch.size());
  parallel_for(std::ssize(batch), [&](Index at) {
    if (at > 0 && monitor_->should_stop()) return;
    NodeSet& set = own_set();
    set.assign(background_->edges().nodes_of(batch[at].edge));
    if (!set.contains(batch[at].partner)) set.toggle(batch[at].partner);
    grown[at] = grow_seed(set, reach);
  });
  follow(std::move(grown));
}

void SetFinder::try_narrowing() {
  const auto links = static_cast<double>(background_->edges().members.size());
  const auto rounds = static_cast<int>(std::clamp(budget_ / links / 4, 6.0, 30.0));
  const auto sets = narrow_down(*background_, rounds, *monitor_);
  std::vector<FoundSet> found(sets.size());
  parallel_for(std::ssize(sets), [&](Index at) {
    double volume = 0;
    for (const Node node : sets[at]) volume += background_->incidence().degree(node);
    if (volume <= budget_ / 256 || at + 1 == std::ssize(sets)) found[at] = evaluate(sets[at]);
  });
  follow(std::move(found));
}

void SetFinder::follow(std::vector<FoundSet> sets) {
  constexpr Index most_polished = 2;
  std::erase_if(sets, [](const FoundSet& set) { return std::isinf(set.evidence); });
  std::ranges::stable_sort(sets, std::greater(), &FoundSet::evidence);
  const Index polished = std::min(most_polished, std::ssize(sets));
  parallel_for(polished, [&](Index at) { sets[at] = polish(sets[at].nodes); });
  for (Index at = 0; at < std::ssize(sets) && (at < polished || sets[at].evidence > 0); ++at) {
    leads_.push_back({std::move(sets[at]), at < polished ? Stage::polished : Stage::evaluated});
  }
}

/// Work is counted in whole numbers, so its sum does not depend on the threads.
void SetFinder::collect_work() {
  for (std::optional<NodeSet>& set : sets_) {
    const double work = set ? set->take_work() : 0;
    spent_ += work;
    monitor_->advance(work);
  }
}

/// Against a sparse background the union of two blocks has more evidence than either. Each is
/// fitted with the other's edges hidden, and one is kept if the two explain more than the union.
FoundSet SetFinder::separate(FoundSet whole) {
  const auto polish_beside = [&](std::span<const Node> nodes, std::span<const Node> other) {
    const std::vector<Edge> taken = background_->edges_inside(other);
    background_->hide(taken);
    FoundSet found = polish(nodes);
    background_->show(taken);
    return found;
  };
  const auto cells = [&](std::span<const Node> nodes) {
    own_set().assign(nodes);
    return own_set().totals().cells(background_->edges(), 0);
  };
  while (!monitor_->should_stop()) {
    own_set().assign(whole.nodes);
    const std::vector<Node> part = densest_part(own_set());
    if (part.empty() || evaluate(part).evidence <= 0) break;
    const FoundSet rest = polish_beside(whole.nodes, part);
    if (rest.evidence <= 0 || std::ranges::includes(rest.nodes, part)) break;
    FoundSet first = evaluate(polish_beside(part, rest.nodes).nodes);
    if (first.nodes.size() >= whole.nodes.size()) break;
    const FoundSet second = polish_beside(rest.nodes, first.nodes);
    if (first.evidence <= 0 || first.evidence + second.evidence <= whole.evidence) break;
    // Two parts that tile the whole are one block, whose values differ in sign or size.
    std::vector<Node> shared;
    std::ranges::set_intersection(first.nodes, second.nodes, std::back_inserter(shared));
    const double covered = cells(first.nodes) + cells(second.nodes) - cells(shared);
    if (covered > 0.9 * cells(whole.nodes)) break;
    leads_.push_back({second, Stage::stale});
    whole = std::move(first);
  }
  return whole;
}

/// A block raises its own nodes' degrees, which counts against its weaker members. They are chosen
/// again under the rates that the other edges give, though the evidence is still against the null.
FoundSet SetFinder::sharpen(const FoundSet& found) {
  const EdgeSet& edges = background_->edges();
  own_set().assign(found.nodes);
  const SetTotals totals = own_set().totals();
  double expected = 0;
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    expected += totals.cells(edges, layer) * chance_of_log_odds(totals.mean_log_odds(edges, layer));
  }
  const std::vector<Edge> inside = background_->edges_inside(found.nodes);
  background_->refit(inside, std::max(0.0, 1 - (expected / totals.edge_count())));
  const std::vector<Node> nodes = polish(found.nodes).nodes;
  background_->refit();
  const FoundSet sharper = evaluate(nodes);
  const bool holds = sharper.evidence >= std::min(found.evidence, clear_evidence) &&
                     sharper.evidence >= 0.8 * found.evidence;
  return holds ? sharper : found;
}

}  // namespace planted
