#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "coordinate/edges.hpp"

// The null: edges are independent, and an edge's log odds are the sum of its nodes' log rates. A
// node has a degree and a rate in each layer, at place node * layers + layer.
namespace planted {

std::vector<Index> count_degrees(const EdgeSet& edges);

/// Moves the degrees above 0 towards their mean, by the share of their variance that is chance.
void shrink_degrees(const EdgeSet& edges, std::span<Index> degrees);

/// The log rates under which every node expects its degree.
std::vector<float> fit_log_rates(const EdgeSet& edges, std::span<const Index> degrees);

inline double chance_of_log_odds(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace planted
