#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "planted/coordinates.hpp"
#include "planted/names.hpp"
#include "planted/tables.hpp"

// The files of docs/inputs.md. Every function throws InputError with the path and the cause.
namespace planted {

/// What the rows of delimited text are: those of a matrix, one cell each of an array whose other
/// cells are missing (long_table) or zero (coordinates), or edges.
enum class TextForm { matrix, long_table, coordinates, edges };

constexpr std::array<std::string_view, 4> names(TextForm /*tag*/) {
  return {"matrix", "long", "coordinates", "edges"};
}

struct InputOptions {
  TableOptions table = {};
  std::optional<TextForm> form = {};  ///< Found from the file unless it is given.
};

/// Whatever `recover` can work on.
struct RecoverInput {
  std::variant<Tensor, CoordinateTensor, Hypergraph> data;
  /// One per node of a hypergraph, unless the file's own numbers serve as its nodes.
  std::vector<std::string> node_names = {};
  std::vector<std::string> remarks = {};    ///< What the user should know of how it was read.
  std::vector<ModeNames> mode_names = {};   ///< One per mode of an array, if the file has names.
  std::vector<std::string> set_aside = {};  ///< A table's columns that were left out unasked.
  std::string format = {};                  ///< Such as "npy" or "long-table".

  /// The shape that a result will have.
  [[nodiscard]] Shape shape() const;
  /// The modes' or the nodes' names, for each mode of that shape. Empty if there are none.
  [[nodiscard]] std::vector<ModeNames> names() const;
};

/// Reads an array, a table or a list of coordinates or edges. The path "-" is standard input.
[[nodiscard]] RecoverInput read_recover_input(const std::filesystem::path& path,
                                              const InputOptions& options);

/// On at most `threads` threads, or on every core for 0.
[[nodiscard]] RecoverInput read_recover_input(const std::filesystem::path& path, int threads = 0);

/// The input's own names, but those of the files in each mode that they name.
[[nodiscard]] std::vector<ModeNames> names_of_input(const RecoverInput& input,
                                                    std::span<const std::filesystem::path> files);

/// Model::hypergraph takes a dense array for the weights of edges.
[[nodiscard]] RecoverResult recover(const RecoverInput& input, const RecoverOptions& options = {});

/// Throws unless the name is that of a .tns file or an edge list.
void check_edges_name(const std::filesystem::path& path);

/// Writes a line per edge, without weights. A .tns file counts from 1 and gives each edge the value
/// 1; any other is an edge list that counts from 0.
void write_edges(const std::filesystem::path& path, const Hypergraph& hypergraph);

}  // namespace planted
