#include "coordinate/node_set.hpp"

#include <algorithm>
#include <utility>

namespace planted {
namespace {

// In units of one link scanned.
constexpr double work_per_cached_edge = 8;
constexpr double work_per_distant_edge = 24;
constexpr Index most_cached_edges = 1U << 19U;
constexpr double work_per_sum = 2;
constexpr double work_per_evidence = 150;

}  // namespace

NodeSet::NodeSet(const Background& background)
    : background_(&background),
      edges_(&background.edges()),
      layers_(edges_->layer_count()),
      inside_(edges_->node_count()),
      slots_(edges_->node_count(), -1),
      touched_(edges_->modes()),
      members_(edges_->modes()) {}

void NodeSet::assign(std::span<const Node> nodes) {
  for (int mode = 0; mode < edges_->modes(); ++mode) {
    for (const Node node : touched_[mode]) slots_[node] = -1;
    for (const Node node : members_[mode]) inside_[node] = 0;
    touched_[mode].clear();
    members_[mode].clear();
  }
  sums_.clear();
  totals_.sizes = {};
  totals_.layers.assign(layers_, {});
  for (const Node node : nodes) {
    if (!contains(node)) toggle(node);
  }
}

void NodeSet::toggle(Node node) {
  slot_of(node);
  apply(node, totals_);
  const bool leaves = contains(node);
  std::vector<Node>& members = members_[edges_->mode_of(node)];
  if (leaves) {
    std::erase(members, node);
  } else {
    members.push_back(node);
  }
  // An edge matters only if at most one of its nodes is outside, and so not both of a link's.
  inside_[node] = 1;
  const auto links = background_->incidence().links(node);
  if (near_.size() < links.size()) near_.resize(links.size());
  const std::uint8_t* inside = inside_.data();
  std::size_t count = 0;
  for (const EdgeLink& link : links) {
    near_[count] = &link;
    count += inside[link.first] | inside[link.second];
  }
  for (const EdgeLink* link : std::span(near_).first(count)) pass_on(node, *link, leaves ? -1 : 1);
  inside_[node] = leaves ? 0 : 1;
  const double work_per_edge =
      edges_->edge_count() <= most_cached_edges ? work_per_cached_edge : work_per_distant_edge;
  work_ += static_cast<double>(links.size()) + (work_per_edge * count) + work_per_evidence;
}

void NodeSet::pass_on(Node node, const EdgeLink& link, double sign) {
  const int layer = edges_->layer_of(link.edge);
  EdgeSums edge{.count = 1, .log_odds = background_->log_rate(node, layer)};
  int outside = 0;
  Node lacking = 0;
  for_each_other(*edges_, node, link, layer, [&](Node other) {
    edge.log_odds += background_->log_rate(other, layer);
    outside += 1 - inside_[other];
    lacking = contains(other) ? lacking : other;
  });
  if (outside > 1 || background_->hidden(link.edge)) return;
  const ValueScore score = background_->score(link.edge);
  edge.scores = {score[0], score[1]};
  const auto credit = [&](Node other) {
    const Index slot = slot_of(other);
    sums_[slot + layer].add(edge, sign);
  };
  if (outside == 1) return credit(lacking);
  for_each_other(*edges_, node, link, layer, credit);
}

Index NodeSet::slot_of(Node node) {
  if (slots_[node] < 0) {
    slots_[node] = static_cast<std::int32_t>(std::ssize(sums_) / layers_);
    for (Index layer = 0; layer < layers_; ++layer) sums_.emplace_back();
    touched_[edges_->mode_of(node)].push_back(node);
  }
  return slots_[node] * layers_;
}

void NodeSet::apply(Node node, SetTotals& totals) const {
  const int sign = contains(node) ? -1 : 1;
  const int mode = edges_->mode_of(node);
  totals.sizes[mode] += sign;
  for (int layer = 0; layer < layers_; ++layer) {
    totals.layers[layer].inside.add(sums_[(slots_[node] * layers_) + layer], sign);
    totals.layers[layer].log_rates[mode] += sign * double{background_->log_rate(node, layer)};
  }
}

std::vector<Node> NodeSet::nodes() const {
  std::vector<Node> all;
  for (const auto& members : members_) all.insert(all.end(), members.begin(), members.end());
  std::ranges::sort(all);
  return all;
}

double NodeSet::evidence() {
  work_ += work_per_evidence;
  return net_evidence(*background_, totals_);
}

double NodeSet::evidence_after(Node node) {
  work_ += work_per_evidence;
  slot_of(node);
  trial_ = totals_;
  apply(node, trial_);
  return net_evidence(*background_, trial_);
}

std::vector<RankedNode>& NodeSet::moves(int mode, bool members) {
  prices_.set(*background_, totals_, mode);
  moves_.clear();
  const std::vector<Node>& nodes = members ? members_[mode] : touched_[mode];
  for (const Node node : nodes) {
    if (contains(node) != members) continue;
    const EdgeSums* sums = &sums_[slots_[node] * layers_];
    double worth = 0;
    bool completes = false;
    for (int layer = 0; layer < layers_; ++layer) {
      if (sums[layer].count == 0) continue;
      worth += prices_.worth(sums[layer], layer, background_->log_rate(node, layer));
      completes = true;
    }
    if (members || completes) moves_.push_back({members ? -worth : worth, node});
  }
  work_ += layers_ * ((work_per_sum * nodes.size()) + (work_per_evidence / 3));
  return moves_;
}

std::optional<Node> NodeSet::best_move(int mode, bool members) {
  const std::vector<RankedNode>& all = moves(mode, members);
  if (all.empty()) return {};
  return std::ranges::max_element(all, {}, &RankedNode::worth)->node;
}

double NodeSet::take_work() { return std::exchange(work_, 0); }

}  // namespace planted
