#include "io/header_place.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/require.hpp"

namespace planted {
namespace {

/// Whether the row has words above the numbers, and a cell for each column but perhaps the first.
bool could_be_header(const TableHead& head, Index place) {
  const TextRecord& row = head.rows[place];
  const CellCounts counts = head.count(row);
  const Index overhang = head.delimiter == ' ' && row[0] == "#" ? 1 : 0;
  const Index width = filled_width(head, place + 1);
  const Index nameless = row.size() < width || row[0].empty() ? 1 : 0;
  // A lone cell is a title, unless R has quoted it above one column and its row names.
  const bool lone =
      row.filled() == 1 && width > 1 &&
      !(row.onwards.starts_with('"') && head.rows[place + 1].onwards.starts_with('"'));
  return counts.numbers == 0 && row.filled() - overhang <= head.width && row.size() >= width - 1 &&
         !lone && 2 * (counts.words + nameless) > std::ssize(head.numeric);
}

/// Of several rows of words, such as groups, names and units, the first with the most names.
HeaderPlace choose_header(const TableHead& head, Index last) {
  const auto different_names = [&](Index place) {
    const auto cells = header_cells(head, head.rows[place]);
    std::set<std::string> names(cells.begin(), cells.end());
    names.erase("");
    return names.size();
  };
  Index best = last;
  for (Index place = last - 1;
       place >= 0 && head.rows[place].line + 1 == head.rows[place + 1].line &&
       could_be_header(head, place);
       --place) {
    if (different_names(place) >= different_names(best)) best = place;
  }
  // Above one column of numbers, a row of units cannot be told from a stray word.
  return {best, (head.numeric.size() > 1 ? last : best) + 1};
}

void require_clear_header(bool clear, const TextRecord& row) {
  require(clear,
          "line {0} could be data, or numbers that name the columns; give --header {0} or --header "
          "none",
          row.line);
}

/// Whether the row has at least so many cells after its first, and they are rising numbers.
bool rises_after_corner(const TextRecord& row, Index least) {
  for (Index cell = 2; cell < row.filled(); ++cell) {
    if (!(parse_cell(row[cell]).value_or(NAN) > parse_cell(row[cell - 1]).value_or(NAN)))
      return false;
  }
  return row.filled() > least;
}

/// Whether the row leaves a blank above an index, and so is a header though it holds numbers.
bool has_blank_corner(const TableHead& head, Index place) {
  const TextRecord& row = head.rows[place];
  const auto below = std::span(head.rows).subspan(place + 1);
  if (!row[0].empty() || below.empty()) return false;
  const bool from_zero = row[1] == "0" && row[row.size() - 1] == std::to_string(row.size() - 2);
  const auto is_index = [&](const TextRecord& next) {
    return !parse_cell(next[0]) || (from_zero && only_digits(next[0])) ||
           next[0] == std::to_string(&next - below.data());
  };
  if (std::ranges::all_of(below, is_index)) return true;
  const auto first = [](const TextRecord& next) { return parse_cell(next[0]).value_or(NAN); };
  const auto indexed = [&](const TextRecord& next) { return holds_number(next[0]); };
  if (below.size() < 4 || !std::ranges::all_of(below, indexed)) return false;
  const bool index_rises =
      std::ranges::adjacent_find(below, std::greater_equal(), first) == below.end();
  std::set<std::string_view> whole;
  for (const TextRecord& next : below) whole.insert(only_digits(next[0]) ? next[0] : "");
  const bool shuffled = whole.size() == below.size() && !whole.contains("");
  if ((index_rises || shuffled) && rises_after_corner(row, index_rises ? 2 : 3)) return true;
  require_clear_header(!index_rises && !rises_after_corner(row, 3), row);
  return false;
}

/// Rows that have names seldom go without a header, so rising numbers above them may be one.
bool could_be_pivoted(const TableHead& head, Index place) {
  const auto rows = std::span(head.rows).subspan(place);
  const auto rises = [](const TextRecord& row) { return rises_after_corner(row, 3); };
  return head.numeric[0] == 1 && !parse_cell(rows[0][0]) && rises(rows[0]) &&
         2 * std::ranges::count_if(rows, rises) <= std::ssize(rows);
}

/// pandas writes a row for each level of its columns' names, and then one for the index's name.
HeaderPlace with_numbered_level(const TableHead& head, HeaderPlace place) {
  const auto all_repeat = [](const TextRecord& row) {
    std::multiset<std::string_view> cells;
    for (Index cell = 1; cell < row.size(); ++cell) cells.insert(row[cell]);
    return cells.size() > 2 &&
           std::ranges::all_of(cells, [&](auto cell) { return cells.count(cell) > 1; });
  };
  if (place.data + 2 >= std::ssize(head.rows) || !all_repeat(head.rows[place.names])) return place;
  const TextRecord& level = head.rows[place.data];
  const TextRecord& next = head.rows[place.data + 1];
  if (next.filled() == 1 && !parse_cell(next[0])) return {place.names, place.data + 2};
  if (level[0].empty() && !next[0].empty()) return {place.names, place.data + 1};
  require(!all_repeat(level) || parse_cell(level[0]) || !parse_cell(next[0]),
          "line {0} could be data, or a second row of names; give --header {1} or --header {0}",
          level.line, head.rows[place.names].line);
  return place;
}

/// Whether the row's numbers step evenly, or run one way for longer than chance would have them, as
/// times and wavelengths do. Beside the title of a column of categories, a short run is enough.
bool runs_like_an_axis(const TableHead& head, const TextRecord& row, bool titled) {
  std::vector<double> steps;
  for (std::size_t at = 1; at < head.numeric.size(); ++at) {
    steps.push_back(parse_cell(row[head.numeric[at]]).value_or(NAN) -
                    parse_cell(row[head.numeric[at - 1]]).value_or(NAN));
  }
  if (steps.size() < 2 ||
      !std::ranges::all_of(steps, [&](double step) { return step * steps[0] > 0; }))
    return false;
  const auto even = [&](double step) { return std::abs((step / steps[0]) - 1) < 1e-6; };
  return titled || steps.size() >= 7 || (steps.size() >= 4 && std::ranges::all_of(steps, even));
}

/// Whether the row has a word of its own above a column whose other words repeat.
bool titles_categories(const TableHead& head, Index place) {
  const auto below = std::span(head.rows).subspan(place + 1);
  for (Index column = 0; column < head.width; ++column) {
    const std::string_view title = head.rows[place][column];
    if (parse_cell(title)) continue;
    std::set<std::string_view> words;
    for (const TextRecord& row : below) words.insert(row[column]);
    if (!words.contains(title) && 3 * words.size() <= below.size()) return true;
  }
  return false;
}

/// Whether the columns are named by numbers, as pandas does unasked. Throws if it cannot be told.
bool is_numbered_header(const TableHead& head, Index place) {
  const auto whole_numbers = [&](const TextRecord& row) {
    std::vector<double> values;
    for (const Index column : head.numeric) {
      if (!only_digits(row[column])) return std::vector<double>();
      values.push_back(*parse_cell(row[column]));
    }
    return values;
  };
  const auto rises = [](const std::vector<double>& values) {
    return !values.empty() &&
           std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
  };
  const auto counts_up = [&](const std::vector<double>& values) {
    return rises(values) && values.back() - values[0] + 1 == static_cast<double>(values.size());
  };
  const TextRecord& row = head.rows[place];
  const auto below = std::span(head.rows).subspan(place + 1);
  const std::vector<double> values = whole_numbers(row);
  if (below.size() < 5) return false;
  const auto runs = [&](const TextRecord& other) { return runs_like_an_axis(head, other, false); };
  bool doubtful = runs_like_an_axis(head, row, titles_categories(head, place)) &&
                  std::ranges::none_of(below, runs);
  doubtful |= could_be_pivoted(head, place);
  if (rises(values)) {
    const bool consecutive = counts_up(values);
    const bool alone_whole = std::ranges::all_of(below, &std::vector<double>::empty, whole_numbers);
    if (alone_whole && consecutive && values[0] == 0 && values.size() > 1) return true;
    const bool alone_counts =
        values.size() > 2 && std::ranges::none_of(below, counts_up, whole_numbers);
    doubtful |=
        (alone_whole && (values.size() > 1 || values[0] == 0)) || (consecutive && alone_counts);
  }
  require_clear_header(!doubtful, row);
  return false;
}

/// The first row of data, where no header marks it. Only clear titles and comments are passed over.
Index skip_titles(const TableHead& head, Index clean, bool asked) {
  Index first = 0;
  for (; first < clean; ++first) {
    const TextRecord& row = head.rows[first];
    if (parse_cell(row[0])) break;
    const bool apart = head.rows[clean].line - row.line > clean - first;
    const bool title = (row.filled() == 1 && (head.width > 1 || apart)) ||
                       row[0].starts_with("# ") || row[0] == "#";
    const bool prose = head.count(row).numbers == 0 && (asked || head.delimiter == ' ');
    const bool note = row.size() != head.width && (apart || prose);
    if (!title && !note) break;
  }
  if (asked) return first;
  const TextRecord& row = head.rows[first];
  const auto reads_as_one = [](const TextRecord& pair) {
    return pair.size() == 2 && only_digits(pair[1]) &&
           parse_cell(fmt::format("{},{}", pair[0], pair[1]), {','});
  };
  require(first == 0 || head.delimiter != ',' || head.rows[first - 1].size() > 1 ||
              !std::ranges::all_of(std::span(head.rows).subspan(first), reads_as_one),
          "line {} could be one number under a name, or two under a title; give --decimal comma or "
          "--header none",
          row.line);
  if (first == clean) return first;
  require(row.size() == head.width || parse_cell(row[0]),
          "line {} has {} cells, and the rows below have {}; if it is a title, give --header none",
          row.line, row.size(), head.width);
  for (const Index column : head.numeric) {
    require(parse_cell(row[column]).has_value(),
            "line {0}, column {1}: {2} is not a number; if this line names the columns, give "
            "--header {0}",
            row.line, column, cited(row[column]));
  }
  return first;
}

/// A row that says "label", or else the first, unless its word comes again.
HeaderPlace header_above_words(const TableHead& head) {
  const Index last = std::max<Index>(0, head.rows.back().filled() - 1);
  for (Index place = 0; place < std::ssize(head.rows); ++place) {
    if (is_one_of(head.rows[place][last], {"label"})) return {place, place + 1};
  }
  const Index column = filled_width(head, 0) - 1;
  const auto repeats_first = [&](const TextRecord& row) {
    return row[column] == head.rows[0][column];
  };
  return std::ranges::count_if(head.rows, repeats_first) > 1 ? HeaderPlace() : HeaderPlace{0, 1};
}

}  // namespace

// NumPy writes a header as a comment.
std::vector<std::string> header_cells(const TableHead& head, const TextRecord& row) {
  std::vector<std::string> cells(row.size());
  for (Index cell = 0; cell < row.size(); ++cell) cells[cell] = valid_utf8(trimmed(row[cell]));
  if (cells[0].starts_with("# ")) cells[0].erase(0, 2);
  if (head.delimiter == ' ' && cells[0] == "#" && row.size() > head.width)
    cells.erase(cells.begin());
  return cells;
}

Index filled_width(const TableHead& head, Index first_row) {
  Index width = 1;
  for (const TextRecord& row : std::span(head.rows).subspan(first_row))
    width = std::max(width, row.filled());
  return std::min(width, head.width);
}

HeaderPlace find_header(const TableHead& head, std::optional<Index> line) {
  if (line > 0) {
    require(head.rows[0].line == line, "the header is to be line {}, which is blank", *line);
    return {0, 1};
  }
  if (head.numeric.empty()) return line ? HeaderPlace() : header_above_words(head);
  const auto is_clean = [&](const TextRecord& row) {
    const CellCounts counts = head.count(row);
    return row.size() >= head.numeric.back() + 1 && row.filled() <= head.width &&
           counts.words == 0 && 2 * counts.numbers > std::ssize(head.numeric);
  };
  const Index clean =
      std::find_if(head.rows.begin(), head.rows.end() - 1, is_clean) - head.rows.begin();
  if (line) return {.data = skip_titles(head, clean, true)};
  for (Index place = clean - 1; place >= 0; --place) {
    if (could_be_header(head, place)) return with_numbered_level(head, choose_header(head, place));
  }
  for (Index place = 0; place <= clean; ++place) {
    if (has_blank_corner(head, place)) return {place, place + 1};
  }
  if (is_numbered_header(head, clean)) return {clean, clean + 1};
  return {.data = skip_titles(head, clean, false)};
}

}  // namespace planted
