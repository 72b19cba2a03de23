#include "planted/coordinate_files.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "io/cells.hpp"
#include "io/coordinate_text.hpp"
#include "io/npy.hpp"
#include "io/records.hpp"
#include "planted/files.hpp"

namespace planted {
namespace {

constexpr std::string_view text_names =
    "coordinates (.tns) or an edge list (.csv, .tsv, .txt or .edges)";

bool has_text_name(const std::filesystem::path& path) {
  return is_one_of(path.extension().string(), {".tns", ".csv", ".tsv", ".txt", ".edges"});
}

void remark_on_sizes(RecoverInput& input) {
  Index unused = 0;
  Index start = 0;
  for (const Index end : std::get<Hypergraph>(input.data).ends) {
    unused += end - start < 2 || end - start > largest_edge ? 1 : 0;
    start = end;
  }
  if (unused == 0) return;
  input.remarks.push_back(
      fmt::format("edges of one node or of more than {} are not used: {}", largest_edge, unused));
}

}  // namespace

Shape RecoverInput::shape() const {
  if (const auto* dense = std::get_if<Tensor>(&data)) return dense->view.shape;
  if (const auto* listed = std::get_if<CoordinateTensor>(&data)) return listed->shape;
  return std::get<Hypergraph>(data).shape();
}

RecoverInput read_recover_input(const std::filesystem::path& path, int threads) {
  const std::string extension = path.extension().string();
  const bool tns = is_one_of(extension, {".tns"});
  const MappedFile file = map_file(path);
  if (is_npy(file) || is_one_of(extension, {".npy", ".npz"})) return {read_npy(path)};
  return naming_file(path, file, [&](const MappedFile& bytes) {
    const MappedFile text = decode_text(bytes, {});
    require(has_text_name(path), "it is not a .npy file, nor named as {}", text_names);
    require(text.bytes.substr(0, 4096).find('\0') == std::string_view::npos,
            "it is not text, or is UTF-16 without a byte-order mark");
    RecoverInput input;
    with_threads(std::max(0, threads),
                 [&] { input = tns ? parse_tns(text) : parse_edge_list(text.bytes); });
    if (!tns) remark_on_sizes(input);
    return input;
  });
}

RecoverResult recover(const RecoverInput& input, const RecoverOptions& options) {
  if (const auto* listed = std::get_if<CoordinateTensor>(&input.data))
    return recover(*listed, options);
  if (const auto* edges = std::get_if<Hypergraph>(&input.data)) return recover(*edges, options);
  const TensorView& dense = std::get<Tensor>(input.data).view;
  if (options.model == Model::hypergraph) return recover(to_hypergraph(dense), options);
  return recover(dense, options);
}

void check_edges_name(const std::filesystem::path& path) {
  require(has_text_name(path), "{} must be named as {}", path.string(), text_names);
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
