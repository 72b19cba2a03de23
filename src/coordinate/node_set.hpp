#pragma once

#include <optional>
#include <span>
#include <vector>

#include "coordinate/evidence.hpp"

namespace planted {

struct RankedNode {
  double worth;
  Node node;

  auto operator<=>(const RankedNode&) const = default;
};

/// A set of nodes under search. For every node it keeps the sums over the edges whose other nodes
/// are all members, so that a move costs the degree of the node that moves.
class NodeSet {
 public:
  explicit NodeSet(const Background& background);

  /// Needed after any change to the background.
  void assign(std::span<const Node> nodes);
  /// Adds a node, or removes a member.
  void toggle(Node node);

  [[nodiscard]] const Background& background() const { return *background_; }
  [[nodiscard]] const SetTotals& totals() const { return totals_; }
  [[nodiscard]] Index size(int mode) const { return totals_.sizes[mode]; }
  [[nodiscard]] bool contains(Node node) const { return inside_[node] != 0; }
  /// Ascending.
  [[nodiscard]] std::vector<Node> nodes() const;

  /// Net of the search's price, now and if a node were toggled.
  [[nodiscard]] double evidence();
  [[nodiscard]] double evidence_after(Node node);

  /// The members of a mode, with their worth negated, or else the other nodes that would complete
  /// an edge. The largest is the best to toggle. The list lasts until the next call.
  [[nodiscard]] std::vector<RankedNode>& moves(int mode, bool members);
  [[nodiscard]] std::optional<Node> best_move(int mode, bool members);

  /// Roughly in links scanned, since the last call.
  [[nodiscard]] double take_work();
  void add_work(double work) { work_ += work; }

 private:
  Index slot_of(Node node);
  void apply(Node node, SetTotals& totals) const;
  void pass_on(Node node, const EdgeLink& link, double sign);

  const Background* background_;
  const EdgeSet* edges_;
  Index layers_;
  std::vector<std::uint8_t> inside_;
  std::vector<std::int32_t> slots_;  ///< Per node, its place in sums_, or -1.
  std::vector<EdgeSums> sums_;       ///< Per slot and layer.
  std::vector<std::vector<Node>> touched_;
  std::vector<std::vector<Node>> members_;
  SetTotals totals_;
  SetTotals trial_;
  NodePrices prices_;
  std::vector<RankedNode> moves_;
  std::vector<const EdgeLink*> near_;
  double work_ = 0;
};

}  // namespace planted
