#include "planted/coordinate_files.hpp"

#include "io/cells.hpp"
#include "io/source.hpp"

namespace planted {

RecoverInput read_recover_input(const std::filesystem::path& path, const InputOptions& options) {
  return read_source(path, options.table, [&](InputSource source) {
    return input_of(std::move(source), path, options, Doubts::refuse);
  });
}

RecoverInput read_recover_input(const std::filesystem::path& path, int threads) {
  return read_recover_input(path, InputOptions{.table = {.threads = threads}});
}

std::vector<ModeNames> names_of_input(const RecoverInput& input,
                                      std::span<const std::filesystem::path> files) {
  std::vector<ModeNames> own = input.names();
  if (files.empty()) return own;
  require(input.node_names.empty(), "the edge list names its own nodes, so --names has no use");
  std::vector<ModeNames> given = read_names(files, input.shape());
  for (std::size_t mode = 0; mode < own.size(); ++mode) {
    if (given[mode].mode.empty()) given[mode].mode = own[mode].mode;
    if (given[mode].indices.empty()) given[mode].indices = own[mode].indices;
  }
  return given;
}

void check_edges_name(const std::filesystem::path& path) {
  require(is_one_of(path.extension().string(), {".tns", ".csv", ".tsv", ".txt", ".edges"}),
          "{} must be named as coordinates (.tns) or an edge list (.csv, .tsv, .txt or .edges)",
          path.string());
}

void write_edges(const std::filesystem::path& path, const Hypergraph& hypergraph) {
  const std::string extension = path.extension().string();
  const bool tns = is_one_of(extension, {".tns"});
  char delimiter = is_one_of(extension, {".csv"}) ? ',' : ' ';
  if (is_one_of(extension, {".tsv"})) delimiter = '\t';
  write_atomically(path, [&](const ByteSink& write) {
    std::string line;
    Index at = 0;
    for (const Index end : hypergraph.ends) {
      for (line.clear(); at < end; ++at) {
        if (!line.empty()) line += delimiter;
        line += std::to_string(Index{hypergraph.members.at(at)} + (tns ? 1 : 0));
      }
      write(line += tns ? " 1\n" : "\n");
    }
  });
}

}  // namespace planted
