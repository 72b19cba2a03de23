#include "coordinate/set_moves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace planted {
namespace {

/// Whether the gain is more than rounding could give, which keeps moves from cycling.
bool gains(double after, double before) {
  return after > before && (std::isinf(before) || after - before > 1e-9 * (1 + std::abs(before)));
}

int mode_count(const NodeSet& set) { return set.background().edges().modes(); }

/// Adds a node, and drops the weakest member of its mode if that is a gain on the set before.
/// Returns whether it was.
bool add_or_swap(NodeSet& set, int mode, Node node) {
  const double before = set.evidence();
  set.toggle(node);
  const Node weakest = *set.best_move(mode, true);
  if (weakest == node || !gains(set.evidence_after(weakest), before)) return false;
  set.toggle(weakest);
  return true;
}

/// Large edges seldom lack just one node. This adds the edge that lacks the smallest share of its
/// nodes, among those that have two in the set.
bool add_nearest_edge(NodeSet& set, const Cell& limits) {
  const Background& background = set.background();
  const EdgeSet& edges = background.edges();
  if (edges.layers.back().size <= 3) return false;
  const auto barred = [&](Node node) {
    const int mode = edges.mode_of(node);
    return !set.contains(node) && set.size(mode) >= limits[mode];
  };
  std::span<const Node> nearest;
  double best = 0;
  for (const Node member : set.nodes()) {
    set.add_work(static_cast<double>(background.incidence().degree(member)));
    for (const EdgeLink& link : background.incidence().links(member)) {
      if (!set.contains(link.first) && (link.second == member || !set.contains(link.second))) {
        continue;
      }
      const auto nodes = edges.nodes_of(link.edge);
      const double held =
          std::ranges::count_if(nodes, [&](Node node) { return set.contains(node); });
      const double share = held / static_cast<double>(nodes.size());
      if (share <= best || share == 1 || background.hidden(link.edge)) continue;
      if (std::ranges::none_of(nodes, barred)) std::tie(nearest, best) = std::pair(nodes, share);
    }
  }
  for (const Node node : nearest) {
    if (!set.contains(node)) set.toggle(node);
  }
  return !nearest.empty();
}

/// One step in the mode that is furthest from its limit, of those in which any node has an edge to
/// bring. Greed alone would fill one fibre.
bool grow_once(NodeSet& set, const Cell& limits) {
  std::array<bool, max_order> tried{};
  const auto filled = [&](int mode) { return static_cast<double>(set.size(mode)) / limits[mode]; };
  for (bool room = false;; room = true) {
    int next = no_mode;
    for (int mode = 0; mode < mode_count(set); ++mode) {
      if (tried[mode] || set.size(mode) >= limits[mode]) continue;
      if (next == no_mode || filled(mode) < filled(next)) next = mode;
    }
    if (next == no_mode) return room && add_nearest_edge(set, limits);
    if (const auto node = set.best_move(next, false)) {
      add_or_swap(set, next, *node);
      return true;
    }
    tried[next] = true;
  }
}

/// Toggles the nodes of a mode, best first, while accept(node) holds. Returns how many.
template <class Accept>
Index toggle_while(NodeSet& set, int mode, bool members, const Accept& accept) {
  std::vector<RankedNode>& moves = set.moves(mode, members);
  std::ranges::make_heap(moves);
  Index count = 0;
  for (; !moves.empty() && accept(moves[0].node); ++count) {
    set.toggle(moves[0].node);
    std::ranges::pop_heap(moves);
    moves.pop_back();
  }
  return count;
}

/// Makes a mode's size `size` if it can, in steps that are small beside the distance.
void resize_mode(NodeSet& set, int mode, Index size) {
  while (set.size(mode) != size) {
    Index left = 1 + (std::abs(size - set.size(mode)) / 8);
    const auto more = [&](Node /*node*/) { return left-- > 0; };
    if (toggle_while(set, mode, set.size(mode) > size, more) == 0) return;
  }
}

void fit_wanted_sizes(NodeSet& set) {
  const Background& background = set.background();
  // The modes grow together, since each chooses its nodes by the others.
  for (bool changed = true; changed;) {
    changed = false;
    for (int mode = 0; mode < mode_count(set); ++mode) {
      const Index size = set.size(mode);
      const Index wanted = background.wanted_size(mode);
      if (wanted > 0) resize_mode(set, mode, std::min(wanted, size + 1 + (size / 4)));
      changed |= set.size(mode) != size;
    }
  }
  for (int mode = 0; mode < mode_count(set); ++mode) {
    for (Node node = background.edges().mode_starts[mode];
         set.size(mode) < background.wanted_size(mode); ++node) {
      if (!set.contains(node)) set.toggle(node);
    }
  }
}

bool improve_mode(NodeSet& set, int mode) {
  if (set.background().wanted_size(mode) > 0) {
    const auto node = set.best_move(mode, false);
    if (!node) return false;
    if (add_or_swap(set, mode, *node)) return true;
    set.toggle(*node);
    return false;
  }
  Index moved = 0;
  for (const bool members : {false, true}) {
    // The ranking goes stale as the set changes.
    Index left = 1 + (set.size(mode) / 4);
    moved += toggle_while(set, mode, members, [&](Node node) {
      return left-- > 0 && gains(set.evidence_after(node), set.evidence());
    });
  }
  return moved > 0;
}

FoundSet ascend(NodeSet& set, Monitor& monitor) {
  constexpr int most_rounds = 200;
  fit_wanted_sizes(set);
  bool changed = true;
  for (int round = 0; changed && round < most_rounds && !monitor.should_stop(); ++round) {
    changed = false;
    for (int mode = 0; mode < mode_count(set); ++mode) changed |= improve_mode(set, mode);
  }
  return as_found(set);
}

}  // namespace

FoundSet as_found(NodeSet& set) { return {set.nodes(), set.evidence()}; }

FoundSet grow_seed(NodeSet& set, Index reach) {
  Cell limits{};
  for (int mode = 0; mode < mode_count(set); ++mode) {
    const Index wanted = set.background().wanted_size(mode);
    limits[mode] = wanted > 0 ? std::min(wanted, 4 * reach) : reach;
  }
  FoundSet best{.evidence = 0};
  Index steps = 3 * std::reduce(limits.begin(), limits.end());
  while (steps-- > 0 && grow_once(set, limits)) {
    if (set.evidence() > best.evidence) best = as_found(set);
  }
  return best.nodes.empty() ? as_found(set) : best;
}

FoundSet polish_set(NodeSet& set, Monitor& monitor) {
  FoundSet best = ascend(set, monitor);
  // Some nodes gain only together, so a few are forced in, and the weakest may then leave.
  for (Index extra = 2; extra <= 8 && !monitor.should_stop(); extra *= 2) {
    Cell limits = set.totals().sizes;
    for (Index& limit : limits) limit += extra;
    for (Index steps = 2 * extra * mode_count(set); steps > 0 && grow_once(set, limits);) --steps;
    FoundSet found = ascend(set, monitor);
    if (gains(found.evidence, best.evidence)) {
      best = std::move(found);
    } else if (found.nodes != best.nodes) {
      set.assign(best.nodes);
    }
  }
  return best;
}

std::vector<Node> densest_part(NodeSet& set) {
  const Background& background = set.background();
  const EdgeSet& edges = background.edges();
  const int layer = static_cast<int>(
      std::ranges::max_element(set.totals().layers, {},
                               [](const LayerTotals& totals) { return totals.inside.count; }) -
      set.totals().layers.begin());
  const auto cells = [&] { return set.totals().cells(edges, layer); };
  const double per_cell = block_evidence(background, set.totals()) / cells();
  FoundSet best{.evidence = 0};
  while (set.totals().edge_count() > 0) {
    // The weakest mode loses the least evidence for the share of the cells that it gives up.
    int weakest = 0;
    double least = std::numeric_limits<double>::infinity();
    for (int mode = 0; mode < edges.modes(); ++mode) {
      const double loss = set.evidence() - set.evidence_after(*set.best_move(mode, true));
      if (loss * set.size(mode) < least)
        std::tie(weakest, least) = std::pair(mode, loss * set.size(mode));
    }
    resize_mode(set, weakest, set.size(weakest) - 1 - (set.size(weakest) / 32));
    const double excess = block_evidence(background, set.totals()) - (per_cell * cells());
    if (excess > best.evidence) best = {set.nodes(), excess};
  }
  return best.nodes;
}

}  // namespace planted
