#include "coordinate/background.hpp"

#include <algorithm>

#include "coordinate/rates.hpp"

namespace planted {

Background::Background(const EdgeSet& edges, SetRule rule, Monitor& monitor)
    : edges_(&edges),
      rule_(std::move(rule)),
      layers_(edges.layer_count()),
      degrees_(count_degrees(edges)),
      log_rates_(fit_log_rates(edges, degrees_)),
      scores_(score_values(edges, log_rates_, rule_.values, monitor)),
      incidence_(edges),
      hidden_(edges.edge_count()) {}

std::vector<Edge> Background::edges_inside(std::span<const Node> nodes) const {
  std::vector<bool> inside(edges_->node_count());
  for (const Node node : nodes) inside[node] = true;
  std::vector<Edge> found;
  for (const Node node : nodes) {
    if (node >= edges_->mode_starts[1]) break;
    for (const EdgeLink& link : incidence_.links(node)) {
      if (!inside[link.first] || hidden(link.edge)) continue;
      const auto members = edges_->nodes_of(link.edge);
      const auto is_inside = [&](Node member) -> bool { return inside[member]; };
      if (members[0] == node && std::ranges::all_of(members, is_inside)) found.push_back(link.edge);
    }
  }
  return found;
}

void Background::refit(std::span<const Edge> discounted, double share) {
  std::vector<Index> degrees(degrees_.size());
  for (const Edge edge : discounted) {
    const int layer = edges_->layer_of(edge);
    for (const Node node : edges_->nodes_of(edge, layer)) ++degrees[place(node, layer)];
  }
  for (std::size_t at = 0; at < degrees.size(); ++at) {
    const auto excess = static_cast<Index>(share * static_cast<double>(degrees[at]));
    degrees[at] = std::max(degrees_[at] - excess, std::min<Index>(degrees_[at], 1));
  }
  if (!discounted.empty()) shrink_degrees(*edges_, degrees);
  log_rates_ = fit_log_rates(*edges_, degrees);
}

void Background::set_hidden(std::span<const Edge> edges, bool hidden) {
  const int change = hidden ? 1 : -1;
  for (const Edge edge : edges) {
    hidden_[edge] = hidden;
    hidden_count_ += change;
    const int layer = edges_->layer_of(edge);
    for (const Node node : edges_->nodes_of(edge, layer)) degrees_[place(node, layer)] -= change;
  }
}

}  // namespace planted
