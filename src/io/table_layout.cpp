#include "io/table_layout.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "io/header_place.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

bool first_column_names_rows(const TableLayout& layout, bool short_header) {
  if (layout.columns.count == 1) return false;
  std::set<std::string_view> words;
  bool whole = true;
  for (const TextRecord& row : layout.rows) {
    if (!parse_cell(row[0]) && !resembles_number(row[0])) words.insert(row[0]);
    whole &= only_digits(row[0]) || !holds_number(row[0]);
  }
  if (words.size() == layout.rows.size()) return true;
  const bool unnamed = !layout.columns.names.empty() &&
                       is_one_of(layout.columns.names[0], {"", "name", "rownames", "unnamed: 0"});
  if (!unnamed ||
      std::ranges::all_of(layout.rows, [](const TextRecord& row) { return row[0].empty(); }))
    return false;
  const bool quoted = layout.rows[0].onwards.starts_with('"');
  require(!short_header || quoted || whole,
          "the header is one cell short, but the first column does not look like row names; give "
          "--row-names yes, or --header none if it is a title");
  require(whole || short_header,
          "the first column could be data or name the rows; give --row-names yes or no");
  return true;
}

/// Cells such as 1,257 read with either decimal mark, so the others decide.
struct MarkEvidence {
  Index for_point = 0;
  bool grouped = false;
  std::string doubtful;  ///< The first such cell with a comma, and below with a point.
  std::string dotted;
  bool has_hundreds = false;

  void add(const TableLayout& layout, const TextRecord& row, Index column) {
    const std::string_view cell = row[column];
    const bool with_point = parse_cell(cell, {'.', true}).has_value();
    if (with_point != parse_cell(cell, {',', true}).has_value()) {
      for_point += with_point ? 1 : -1;
      grouped |= !parse_cell(cell, {with_point ? '.' : ',', false});
    } else if (with_point && cell.find_first_of(",.") != std::string_view::npos &&
               cell.size() > 1) {
      std::string& example = cell.find(',') == std::string_view::npos ? dotted : doubtful;
      if (example.empty()) {
        example =
            fmt::format("line {}, {}: {}", row.line, layout.columns.mention(column), cited(cell));
      }
    }
    has_hundreds |= cell.size() == 3 && only_digits(cell);
  }
};

}  // namespace

std::string ColumnNames::mention(Index column) const {
  return "column " + (name(column).empty() ? std::to_string(column) : cited(names[column]));
}

Index ColumnNames::find(const std::string& wanted) const {
  require(std::ranges::count(names, wanted) <= 1,
          "several columns are called {}; give a position from 0", cited(wanted));
  if (const auto found = std::ranges::find(names, wanted); found != names.end())
    return found - names.begin();
  Index position = count;
  if (only_digits(wanted)) std::from_chars(wanted.data(), wanted.data() + wanted.size(), position);
  if (position < count) return position;
  const auto alike = [&](const std::string& other) { return is_one_of(other, {wanted}); };
  if (std::ranges::count_if(names, alike) == 1)
    return std::ranges::find_if(names, alike) - names.begin();
  std::string known;
  for (Index column = 0; column < std::min<Index>(std::ssize(names), 8); ++column)
    known += cited(names[column]) + ", ";
  reject("there is no column {}; give {}{}a position from 0 to {}", cited(wanted), known,
         known.empty() ? "" : "or another name or ", count - 1);
}

ColumnChoice choose_columns(const ColumnNames& columns, const TableOptions& options) {
  ColumnChoice choice;
  if (options.columns.empty()) choice.used = every_index(columns.count);
  for (const std::string& name : options.columns) {
    const Index column = columns.find(name);
    require(std::ranges::count(choice.used, column) == 0, "{} is chosen twice",
            columns.mention(column));
    choice.used.push_back(column);
  }
  for (const std::string& name : options.ignore) std::erase(choice.used, columns.find(name));
  if (options.weights)
    std::erase(choice.used, choice.weights.emplace(columns.find(*options.weights)));
  require(!choice.used.empty(), "the options leave none of its {} columns", columns.count);
  return choice;
}

void TableLayout::check_size(const TextRecord& row) const {
  if (row.size() == columns.count) return;
  require(row.size() >= least_cells && row.filled() <= columns.count,
          "line {}, which starts {}, has {} cells, and the table has {} columns", row.line,
          cited(row[0]), row.size(), least_cells);
}

TableLayout find_layout(std::string_view text, const TableOptions& options, TableContent content) {
  require(options.header.value_or(0) >= 0, "the header's line is {}; lines count from 1",
          options.header.value_or(0));
  const TableHead head = read_head(text, options, content);
  const HeaderPlace place = head.rows.empty() ? HeaderPlace() : find_header(head, options.header);
  if (place.data == std::ssize(head.rows)) {
    RecordReader reader(text, head.delimiter);
    while (reader.next() != nullptr) {
    }
    reader.require_closed();
    reject("it has no rows of data");
  }
  TableLayout layout{.delimiter = head.delimiter,
                     .columns = {head.width},
                     .least_cells = filled_width(head, place.data),
                     .rows = {head.rows.begin() + place.data, head.rows.end()}};
  bool short_header = false;
  if (place.has_names()) {
    const TextRecord& header = head.rows[place.names];
    auto& names = layout.columns.names = header_cells(head, header);
    layout.header_is_comment = trimmed(header[0]).find_first_of("#%") == 0;
    short_header = header.filled() + 1 == layout.least_cells && header.size() < head.width;
    if (short_header) names.insert(names.begin(), "");
    while (std::ssize(names) > layout.least_cells && names.back().empty()) names.pop_back();
    require(std::ssize(names) >= layout.least_cells && std::ssize(names) <= head.width,
            "the header on line {} has {} cells, and the rows below have {}", header.line,
            names.size(), head.width);
    layout.least_cells = std::ssize(names);
    names.resize(head.width);
    if (valid_utf8(header.letters) != header.letters)
      layout.remarks.emplace_back("the header is not UTF-8 (see --encoding)");
  }
  for (Index row = 0; row < place.data; ++row) {
    if (row == place.names) continue;
    layout.remarks.push_back(fmt::format(
        "skipped {} line{} above the data, from line {}", place.data - (place.has_names() ? 1 : 0),
        place.data > (place.has_names() ? 2 : 1) ? "s" : "", head.rows[row].line));
    break;
  }
  layout.names_rows =
      options.row_names ? *options.row_names : first_column_names_rows(layout, short_header);
  return layout;
}

NumberStyle find_style(const TableLayout& layout, std::span<const Index> columns,
                       std::optional<char> decimal) {
  require(!decimal || decimal == '.' || decimal == ',',
          "the decimal mark must be a point or a comma");
  if (decimal) return {*decimal, true};
  MarkEvidence evidence;
  for (const TextRecord& row : layout.rows) {
    for (const Index column : columns) evidence.add(layout, row, column);
  }
  const auto& [for_point, grouped, doubtful, dotted, has_hundreds] = evidence;
  // Where semicolons are usual, so are points between thousands.
  require(for_point != 0 || !doubtful.empty() || layout.delimiter != ';' || dotted.empty() ||
              !has_hundreds,
          "{} could hold a decimal point or thousands; give --decimal point or --decimal comma",
          dotted);
  if (for_point != 0 || doubtful.empty()) return {for_point >= 0 ? '.' : ',', grouped};
  require(layout.delimiter == ';',
          "{} could hold a decimal comma or thousands; give --decimal comma or --decimal point",
          doubtful);
  return {','};
}

}  // namespace planted
