#pragma once

#include <cstdint>
#include <vector>

#include "planted/recover.hpp"

// Arrays and hypergraphs that are stored as lists, so that memory and time follow the non-zeros.
namespace planted {

/// Entries that are not listed are zero. Repeated coordinates add up, and NaN is a missing entry.
struct CoordinateTensor {
  Shape shape = {};                         ///< Order 2 to 6; no side above 2^32.
  std::vector<std::uint32_t> indices = {};  ///< One per mode, from 0, for each entry in turn.
  std::vector<double> values = {};          ///< One per entry.
};

/// An edge is a set of nodes. Repeated edges add up, and NaN is a missing weight.
struct Hypergraph {
  Index nodes = 0;                          ///< At most 2^32.
  std::vector<std::uint32_t> members = {};  ///< The nodes, from 0, of each edge in turn.
  std::vector<Index> ends = {};             ///< Where each edge ends in `members`.
  std::vector<double> weights = {};         ///< One per edge; if empty, each is 1.

  /// That of the adjacency tensor if all edges have one size from 2 to 6, and otherwise {nodes}.
  [[nodiscard]] Shape shape() const;
};

/// Larger edges take no part in the search, and nor do edges of one node.
inline constexpr int largest_edge = 32;

/// Finds blocks with more non-zeros, or larger ones, than their slices explain, and fits a rank-one
/// component to each. A tensor that is at least a tenth full, or half for counts, is expanded to a
/// dense array, as is a small one for centring, brute force or a given sigma. One that lists each
/// set of indices once, in ascending order, is a hypergraph unless the options say otherwise.
/// Throws InputError.
[[nodiscard]] RecoverResult recover(const CoordinateTensor& tensor,
                                    const RecoverOptions& options = {});

/// Finds sets of nodes with more edges among them, or heavier ones, than their degrees explain. A
/// component's one mode is the set, its strength is the total weight of the edges inside, and a
/// node's weight is in proportion to its part of that total. Throws InputError.
[[nodiscard]] RecoverResult recover(const Hypergraph& hypergraph,
                                    const RecoverOptions& options = {});

/// The edges of a symmetric array of adjacencies or weights. An edge's weight is the mean over the
/// orders of its nodes that are neither zero nor NaN, and entries with a repeated index are
/// ignored. Throws InputError.
[[nodiscard]] Hypergraph to_hypergraph(const TensorView& tensor);

/// Whether there are entries, and the indices of each ascend strictly.
[[nodiscard]] bool lists_subsets(const CoordinateTensor& tensor);

}  // namespace planted
