#include "planted/names.hpp"

#include <algorithm>

#include "io/json.hpp"
#include "io/records.hpp"
#include "io/source.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

std::string name_in(const Json& value) {
  require(value.is_primitive(), "a name is a list or an object, where text is needed");
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<std::string> names_in(const Json& list) {
  require(list.is_array() || list.is_null(), "a mode's names are not a list");
  std::vector<std::string> names(list.size());
  std::ranges::transform(list, names.begin(), name_in);
  return names;
}

std::vector<ModeNames> names_from_json(const Json& document) {
  const bool labelled = document.is_object() && document.contains("ticks");
  const Json& lists = labelled ? document["ticks"] : document;
  if (lists.is_array() && !lists.empty() && !lists[0].is_null() && lists[0].is_primitive()) {
    return {{.indices = names_in(lists)}};
  }
  std::vector<ModeNames> modes;
  for (const auto& [key, list] : lists.items()) {
    modes.push_back({.mode = lists.is_object() ? key : "", .indices = names_in(list)});
  }
  const auto numbered = [](const ModeNames& names) {
    return names.mode.size() == 1 && names.mode[0] >= '0' && names.mode[0] <= '9';
  };
  if (std::ranges::all_of(modes, numbered)) std::ranges::sort(modes, {}, &ModeNames::mode);
  if (!labelled || !document.contains("dims")) return modes;
  const std::vector<std::string> titles = names_in(document["dims"]);
  require(titles.size() == modes.size(), "it has {} dims but {} lists of ticks", titles.size(),
          modes.size());
  for (std::size_t mode = 0; mode < modes.size(); ++mode) modes[mode].mode = titles[mode];
  return modes;
}

/// Each without the empty cells at its end.
std::vector<ModeNames> columns_in(std::string_view text, char delimiter) {
  std::vector<ModeNames> columns;
  RecordReader reader(text, delimiter);
  Index row = -1;
  while (const TextRecord* record = reader.next()) {
    ++row;
    columns.resize(std::max(std::ssize(columns), record->filled()));
    for (Index column = 0; column < record->filled(); ++column) {
      if ((*record)[column].empty()) continue;
      columns[column].indices.resize(row);
      columns[column].indices.emplace_back((*record)[column]);
    }
  }
  return reader.unclosed() ? std::vector<ModeNames>() : columns;
}

void take_title(ModeNames& names) {
  names.mode = names.indices.front();
  names.indices.erase(names.indices.begin());
}

/// As pandas and R save beside a table: no title, and then 0, 1, 2 or 1, 2, 3.
bool is_index_column(const ModeNames& column) {
  const std::vector<std::string>& cells = column.indices;
  if (cells.size() < 2 || !cells[0].empty()) return false;
  const std::size_t less = cells[1] == "0" ? 1 : 0;
  for (std::size_t row = 1; row < cells.size(); ++row) {
    if (cells[row] != std::to_string(row - less)) return false;
  }
  return true;
}

/// Names in a list may hold a comma too, but nobody pads them to the same number of cells.
bool is_padded_table(const std::vector<ModeNames>& columns, std::string_view text, char delimiter) {
  if (columns.size() < 2) return false;
  const auto length = [](const ModeNames& column) { return std::ssize(column.indices); };
  const auto [shortest, longest] = std::ranges::minmax_element(columns, {}, length);
  return length(*shortest) > 0 && length(*shortest) < length(*longest) &&
         std::ranges::count(text, delimiter) >= length(*longest) * (std::ssize(columns) - 1);
}

std::vector<ModeNames> as_list(std::vector<ModeNames> lines, const Shape& shape, bool table) {
  require(lines.size() == 1, "it holds no names, or has a quote that is never closed");
  const Index count = std::ssize(lines[0].indices);
  const bool fits = std::ranges::count(shape, count) > 0;
  const bool fits_with_title = std::ranges::count(shape, count - 1) > 0;
  require(
      !table || !fits || !fits_with_title,
      "its {} rows fit one mode, and another if the first is a title; save the names alone as .txt",
      count);
  if (!fits && fits_with_title) take_title(lines[0]);
  return lines;
}

/// The shape settles the delimiter, and whether the first row holds titles.
std::vector<ModeNames> names_from_text(std::string_view text, const Shape& shape, bool table) {
  std::vector<ModeNames> nearest;
  for (const char delimiter : std::string_view(table ? "\t;," : "\t")) {
    std::vector<ModeNames> columns = columns_in(text, delimiter);
    if (columns.size() > 1 && is_index_column(columns[0])) {
      columns.erase(columns.begin());
      if (columns.size() == 1) take_title(columns[0]);
      if (columns.size() == 1) return columns;
    }
    require(columns.size() == shape.size() || !is_padded_table(columns, text, delimiter),
            "it has {} columns, but the array has {} modes", columns.size(), shape.size());
    if (columns.size() != shape.size()) continue;
    const auto fits = [&](Index titles) {
      return std::ranges::equal(columns, shape, [&](const ModeNames& column, Index size) {
        return std::ssize(column.indices) == size + titles;
      });
    };
    if (fits(1)) std::ranges::for_each(columns, take_title);
    if (fits(0)) return columns;
    if (columns.size() > 1) nearest = columns;
  }
  // A table with a wrong length could pass for the list of its longest mode.
  const auto filled = [](const ModeNames& column) {
    return !column.indices.empty() && !column.indices[0].empty();
  };
  if (!nearest.empty() && std::ranges::all_of(nearest, filled)) return nearest;
  constexpr char no_delimiter = '\x1f';
  return as_list(columns_in(text, no_delimiter), shape, table);
}

std::vector<ModeNames> names_from_file(const MappedFile& file, const Shape& shape,
                                       const std::string& extension) {
  const MappedFile text = decode_text(file, {});
  require(valid_utf8(text.bytes) == text.bytes, "it is not UTF-8; save it as UTF-8");
  if (extension != ".json") return names_from_text(text.bytes, shape, extension == ".csv");
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
    require(depth < 16, "it is nested too deeply to hold names");
    return true;
  };
  const Json document = Json::parse(text.bytes, shallow, false);
  require(document.is_structured(), "it is not a JSON list or object");
  return names_from_json(document);
}

/// A single list names the first unnamed mode of its length, or every mode of a cube.
void place_list(const ModeNames& list, const Shape& shape, bool only,
                std::vector<ModeNames>& modes) {
  const Index count = std::ssize(list.indices);
  if (only && std::ranges::count(shape, count) == std::ssize(shape)) {
    std::ranges::fill(modes, list);
    return;
  }
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    if (shape[mode] != count || !modes[mode].indices.empty()) continue;
    modes[mode] = list;
    return;
  }
  reject("it has {} names, but no unnamed mode of the {} array has that size", count,
         describe(shape));
}

void check_lists(const std::vector<ModeNames>& lists, const Shape& shape) {
  require(lists.size() == shape.size(), "it has names for {} modes, but the array has {}",
          lists.size(), shape.size());
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    const Index count = std::ssize(lists[mode].indices);
    require(count == 0 || count == shape[mode], "it has {} entries for mode {}, whose size is {}",
            count, mode, shape[mode]);
  }
}

}  // namespace

std::vector<ModeNames> read_names(std::span<const std::filesystem::path> paths,
                                  const Shape& shape) {
  std::vector<ModeNames> modes(shape.size());
  for (const std::filesystem::path& path : paths) {
    naming_file(path, map_or_copy(path), [&](const MappedFile& file) {
      const std::vector<ModeNames> lists = names_from_file(file, shape, extension_of(path));
      if (lists.size() == 1) return place_list(lists[0], shape, paths.size() == 1, modes);
      require(paths.size() == 1, "it names several modes, so it must be the only file of names");
      check_lists(lists, shape);
      modes = lists;
    });
  }
  return modes;
}

}  // namespace planted
