#include "planted/info.hpp"

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "core/monitor.hpp"
#include "io/entries.hpp"
#include "io/job_document.hpp"
#include "io/source.hpp"

namespace planted {
namespace {

struct EntryTotals {
  Index missing = 0;
  long double sum = 0;
  double least = INFINITY;
  double most = -INFINITY;
};

template <class Entry>
void add_totals(std::span<const Entry> entries, FileInfo& info) {
  constexpr Index grain = 1 << 16;
  info.stored = std::ssize(entries);
  std::vector<EntryTotals> parts(divide_up(info.stored, grain));
  parallel_ranges(info.stored, grain, [&](Index begin, Index end) {
    EntryTotals part;
    for (const double entry : entries.subspan(begin, end - begin)) {
      if (std::isnan(entry)) {
        ++part.missing;
        continue;
      }
      part = {part.missing, part.sum + entry, std::min(part.least, entry),
              std::max(part.most, entry)};
    }
    parts[begin / grain] = part;
  });
  EntryTotals all;
  for (const EntryTotals& part : parts) {
    all = {all.missing + part.missing, all.sum + part.sum, std::min(all.least, part.least),
           std::max(all.most, part.most)};
  }
  info.missing = all.missing;
  info.sum = static_cast<double>(all.sum);
  if (all.missing == info.stored) return;
  if (std::isinf(all.least) || std::isinf(all.most)) {
    reject(
        "entry {} of the {} that it stores is infinite; entries must be finite, or NaN if missing",
        std::ranges::find_if(entries, [](Entry entry) { return std::isinf(entry); }) -
            entries.begin(),
        info.stored);
  }
  info.least = all.least;
  info.most = all.most;
}

void add_totals(FileInfo& info) {
  if (const auto* dense = std::get_if<Tensor>(&info.input.data)) {
    const std::size_t cells = count_cells(dense->view.shape);
    return std::visit([&](const auto* data) { add_totals(std::span(data, cells), info); },
                      dense->view.data);
  }
  if (const auto* listed = std::get_if<CoordinateTensor>(&info.input.data))
    return add_totals<double>(listed->values, info);
  const auto& graph = std::get<Hypergraph>(info.input.data);
  if (!graph.weights.empty()) return add_totals<double>(graph.weights, info);
  add_totals<double>(std::vector<double>(graph.ends.size(), 1), info);
}

}  // namespace

FileInfo inspect(const std::filesystem::path& path, const InputOptions& options) {
  const Monitor clock({.threads = options.table.threads});
  return read_source(path, options.table, [&](InputSource source) {
    FileInfo info{input_of(std::move(source), path, options, Doubts::remark)};
    info.read_seconds = clock.seconds();
    add_totals(info);
    info.seconds = clock.seconds() - info.read_seconds;
    return info;
  });
}

std::string to_json(const FileInfo& info) {
  const RecoverInput& input = info.input;
  constexpr std::array storages{"dense", "coordinates", "edges"};
  Json document{{"file_format", input.format}, {"storage", storages[input.data.index()]},
                {"shape", input.shape()},      {"stored", info.stored},
                {"missing", info.missing},     {"sum", info.sum},
                {"min", or_null(info.least)},  {"max", or_null(info.most)},
                {"modes", Json::array()},      {"set_aside", input.set_aside},
                {"remarks", input.remarks}};
  for (const auto& [mode, indices] : input.names())
    document["modes"].push_back({{"name", mode}, {"indices", indices}});
  return job_document("planted.info", 1, Status::done, std::move(document),
                      {info.read_seconds, info.seconds});
}

}  // namespace planted
