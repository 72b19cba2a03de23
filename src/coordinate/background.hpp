#pragma once

#include <span>
#include <vector>

#include "coordinate/incidence.hpp"
#include "coordinate/value_scores.hpp"

namespace planted {

/// What is sought.
struct SetRule {
  std::vector<Index> sizes;  ///< Nodes per mode, or 0 where that is to be chosen.
  ValueRule values = ValueRule::any;
};

/// The edges that no component has yet explained, and the null that is fitted to them.
class Background {
 public:
  /// The edges must outlast it.
  Background(const EdgeSet& edges, SetRule rule, Monitor& monitor);

  [[nodiscard]] const EdgeSet& edges() const { return *edges_; }
  [[nodiscard]] const Incidence& incidence() const { return incidence_; }
  /// 0 if it is to be chosen.
  [[nodiscard]] Index wanted_size(int mode) const { return rule_.sizes[mode]; }
  [[nodiscard]] bool has_values() const { return !scores_.empty(); }
  [[nodiscard]] ValueScore score(Edge edge) const {
    return scores_.empty() ? ValueScore{} : scores_[edge];
  }
  [[nodiscard]] bool hidden(Edge edge) const { return hidden_count_ > 0 && hidden_[edge]; }
  [[nodiscard]] Index visible_count() const { return edges_->edge_count() - hidden_count_; }
  [[nodiscard]] float log_rate(Node node, int layer) const {
    return log_rates_[place(node, layer)];
  }
  [[nodiscard]] Index degree(Node node, int layer) const { return degrees_[place(node, layer)]; }

  /// The visible edges that lie wholly among these ascending nodes.
  [[nodiscard]] std::vector<Edge> edges_inside(std::span<const Node> nodes) const;

  /// Neither changes the rates.
  void hide(std::span<const Edge> edges) { set_hidden(edges, true); }
  void show(std::span<const Edge> edges) { set_hidden(edges, false); }

  /// Fits the null to the visible edges. Given some of them, it instead gives the best guess at
  /// the rates if a share of those were planted.
  void refit(std::span<const Edge> discounted = {}, double share = 0);

 private:
  [[nodiscard]] Index place(Node node, int layer) const { return (node * layers_) + layer; }
  void set_hidden(std::span<const Edge> edges, bool hidden);

  const EdgeSet* edges_;
  SetRule rule_;
  Index layers_;
  std::vector<Index> degrees_;
  std::vector<float> log_rates_;
  std::vector<ValueScore> scores_;
  Incidence incidence_;
  std::vector<bool> hidden_;
  Index hidden_count_ = 0;
};

}  // namespace planted
