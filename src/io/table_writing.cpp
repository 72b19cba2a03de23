#include <csv.h>
#include <fmt/compile.h>

#include <algorithm>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "io/cells.hpp"
#include "io/npy.hpp"
#include "planted/files.hpp"
#include "planted/tables.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// A spreadsheet runs a cell that starts like a formula even in quotes, but not after an
/// apostrophe.
std::string quoted_name(std::string name) {
  if (name.find_first_of("=+-@\t\r") == 0) name.insert(0, 1, '\'');
  std::string quoted((2 * name.size()) + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), name.data(), name.size()));
  return quoted;
}

std::string header_line(std::span<const std::string> names, Index width, bool has_row_names) {
  std::string line = has_row_names ? "name," : "";
  for (Index column = 0; column < width; ++column) {
    const std::string name = names.empty() ? fmt::format("x{}", column) : names[column];
    const bool plain = lower_case(name).find_first_not_of(
                           "abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
    line += (plain ? name : quoted_name(name)) + (column + 1 < width ? ',' : '\n');
  }
  return line;
}

template <class Entry>
void write_csv(const std::filesystem::path& path, const Entry* entries, const Geometry& geometry,
               std::span<const std::string> names, std::span<const std::string> row_names) {
  const Index rows = geometry.shape()[0];
  const Index width = geometry.shape()[1];
  require(names.empty() || std::ssize(names) == width, "there are {} names for {} columns",
          names.size(), width);
  require(row_names.empty() || std::ssize(row_names) == rows, "there are {} names for {} rows",
          row_names.size(), rows);
  const auto format_rows = [&](Index begin, Index end) {
    fmt::memory_buffer text;
    for (Index row = begin; row < end; ++row) {
      if (!row_names.empty()) text.append(quoted_name(row_names[row]) + ',');
      for (Index column = 0; column < width; ++column) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"),
                       entries[(row * geometry.stride(0)) + (column * geometry.stride(1))]);
        text.push_back(column + 1 < width ? ',' : '\n');
      }
    }
    return text;
  };
  write_atomically(path, [&](const ByteSink& write) {
    write(header_line(names, width, !row_names.empty()));
    // A batch at a time, so that the whole text is never in memory.
    const Index grain = divide_up(1 << 16, width);
    const Index batch = 32 * grain;
    for (Index first = 0; first < rows; first += batch) {
      const Index count = std::min(batch, rows - first);
      std::vector<fmt::memory_buffer> parts(divide_up(count, grain));
      parallel_ranges(count, grain, [&](Index begin, Index end) {
        parts[begin / grain] = format_rows(first + begin, first + end);
      });
      for (const auto& part : parts) write({part.data(), part.size()});
    }
  });
}

}  // namespace

bool has_npy_extension(const std::filesystem::path& path) {
  return is_one_of(path.extension().string(), {".npy"});
}

void write_labels(const std::filesystem::path& path, std::span<const int> labels,
                  std::span<const std::string> row_names) {
  if (has_npy_extension(path)) return write_npy_integers(path, labels);
  write_csv(path, labels.data(), {{std::ssize(labels), 1}, Layout::c},
            std::vector<std::string>{"label"}, row_names);
}

void write_table(const std::filesystem::path& path, const TensorView& values,
                 std::span<const std::string> names, std::span<const std::string> row_names) {
  require(values.shape.size() == 2, "the array has order {}; a table has order 2",
          values.shape.size());
  if (has_npy_extension(path)) return write_npy(path, values);
  std::visit(
      [&](const auto* entries) {
        write_csv(path, entries, {values.shape, values.layout}, names, row_names);
      },
      values.data);
}

}  // namespace planted
