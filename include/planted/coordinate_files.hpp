#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "planted/coordinates.hpp"

// The files of docs/hypergraphs.md. Every function throws InputError with the path and the cause.
namespace planted {

/// Whatever `recover` can work on.
struct RecoverInput {
  std::variant<Tensor, CoordinateTensor, Hypergraph> data;
  /// One per node of a hypergraph, unless the file's own numbers serve as its nodes.
  std::vector<std::string> node_names = {};
  std::vector<std::string> remarks = {};  ///< What the user should know of how it was read.

  /// The shape that a result will have.
  [[nodiscard]] Shape shape() const;
};

/// Reads a .npy array, a .tns tensor or an edge list (.csv, .tsv, .txt or .edges), on at most
/// `threads` threads, or on every core for 0.
[[nodiscard]] RecoverInput read_recover_input(const std::filesystem::path& path, int threads = 0);

/// Model::hypergraph takes a dense array for the weights of edges.
[[nodiscard]] RecoverResult recover(const RecoverInput& input, const RecoverOptions& options = {});

/// Throws unless the name is that of a .tns file or an edge list.
void check_edges_name(const std::filesystem::path& path);

/// Writes a line per edge, without weights. A .tns file counts from 1 and gives each edge the value
/// 1; any other is an edge list that counts from 0.
void write_edges(const std::filesystem::path& path, const Hypergraph& hypergraph);

}  // namespace planted
