#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "planted/coordinates.hpp"

// One form for both inputs. A tensor's entry is an edge with one node in each of several modes, and
// a hypergraph's edge has several nodes in its one mode.
namespace planted {

using Node = std::uint32_t;
using Edge = std::uint32_t;

/// The edges of one size, which are numbered consecutively.
struct EdgeLayer {
  int size = 0;
  Edge first = 0;
  Edge end = 0;
  Index first_place = 0;  ///< In EdgeSet::members.
};

/// Distinct edges with non-zero values, among nodes that are numbered through all the modes. An
/// index that has no entry has no node.
struct EdgeSet {
  std::vector<Node> mode_starts = {0};     ///< Each mode's first node, and then their number.
  std::vector<std::uint32_t> labels = {};  ///< Each node's index; ascending within a mode.
  std::vector<EdgeLayer> layers = {};      ///< By ascending size.
  std::vector<Node> members = {};          ///< Ascending within an edge.
  std::vector<double> values = {};
  Index missing = 0;

  [[nodiscard]] int modes() const { return static_cast<int>(mode_starts.size()) - 1; }
  [[nodiscard]] int layer_count() const { return static_cast<int>(layers.size()); }
  [[nodiscard]] Index node_count() const { return mode_starts.back(); }
  [[nodiscard]] Index edge_count() const { return std::ssize(values); }
  [[nodiscard]] Index mode_size(int mode) const {
    return mode_starts[mode + 1] - mode_starts[mode];
  }
  /// How many of an edge's nodes lie in each mode.
  [[nodiscard]] int arity(int layer) const { return modes() == 1 ? layers[layer].size : 1; }

  [[nodiscard]] int mode_of(Node node) const {
    int mode = 0;
    while (node >= mode_starts[mode + 1]) ++mode;
    return mode;
  }
  [[nodiscard]] int layer_of(Edge edge) const {
    int layer = 0;
    while (edge >= layers[layer].end) ++layer;
    return layer;
  }
  [[nodiscard]] Index place_of(Edge edge, int layer) const {
    const EdgeLayer& within = layers[layer];
    return within.first_place + (Index{edge - within.first} * within.size);
  }
  [[nodiscard]] std::span<const Node> nodes_of(Edge edge, int layer) const {
    return {&members[place_of(edge, layer)], static_cast<std::size_t>(layers[layer].size)};
  }
  [[nodiscard]] std::span<const Node> nodes_of(Edge edge) const {
    return nodes_of(edge, layer_of(edge));
  }
};

/// Both throw InputError.
void check_coordinates(const CoordinateTensor& tensor);
void check_hypergraph(const Hypergraph& hypergraph);

/// For checked input. The edges of a layer are in lexicographic order. Throws InputError if there
/// are none, or a value is out of range.
EdgeSet collect_edges(const CoordinateTensor& tensor, Monitor& monitor);
EdgeSet collect_edges(const Hypergraph& hypergraph, Monitor& monitor);

/// The edges whose mark is `wanted`, with the same nodes and layers.
EdgeSet select_edges(const EdgeSet& edges, std::span<const std::uint8_t> marks, int wanted);

/// C(count, size), which for an edge's size cannot overflow.
inline double subset_count(Index count, int size) {
  double subsets = count >= size ? 1 : 0;
  for (int taken = 0; taken < size && subsets > 0; ++taken) {
    subsets = subsets * static_cast<double>(count - taken) / (taken + 1);
  }
  return subsets;
}

/// Scatters the bits of a number, for hashing.
inline std::uint64_t scatter_bits(std::uint64_t bits) {
  bits = (bits + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 32U)) * 0xD6E8FEB86659FD93U;
  return bits ^ (bits >> 32U);
}

}  // namespace planted
