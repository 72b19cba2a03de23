#pragma once

#include <vector>

#include "coordinate/background.hpp"

// Where local searches start.
namespace planted {

/// An edge, and a further node unless that is one of the edge's own.
struct SeedEdge {
  float promise;
  Edge edge;
  Node partner;
};

/// The most promising first: edges whose nodes meet each other more often than their degrees
/// explain, and for edges of two nodes, nodes that share many neighbours. Counting neighbours takes
/// about `work` steps at most, by sampling. No edge may be hidden.
std::vector<SeedEdge> rank_seeds(const Background& background, double work, std::uint64_t seed,
                                 Monitor& monitor);

/// Power iteration on the visible edges, less what the degrees explain, with ever fewer nodes kept.
/// It finds large faint blocks, in which no pair stands out. Returns each round's nodes.
std::vector<std::vector<Node>> narrow_down(const Background& background, int rounds,
                                           Monitor& monitor);

}  // namespace planted
