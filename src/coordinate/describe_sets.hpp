#pragma once

#include <vector>

#include "coordinate/sets.hpp"

// From sets of nodes to components, with their weights and their shares of the variance.
namespace planted {

/// A set's indices in a mode, or in any for no_mode, filled up to `count` with the lowest others.
std::vector<Index> indices_of(const EdgeSet& edges, std::span<const Node> nodes, int mode,
                              Index count);

/// For a hypergraph. An edge in several sets counts for the strength of each, and for the share of
/// the first. `k` is 0 if it was chosen.
std::vector<Component> describe_node_sets(const EdgeSet& edges, std::span<const TestedSet> sets,
                                          Index k);

/// For a tensor. Fits the weights and strengths of all the components together, on the supports
/// that they come with, by least squares.
void fit_components(const EdgeSet& edges, const RecoverOptions& options,
                    std::vector<Component>& components, Monitor& monitor);

}  // namespace planted
