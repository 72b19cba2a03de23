#include "planted/tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "io/npy.hpp"
#include "io/table_body.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

/// The positions that the options leave, and that of the weights.
struct ColumnChoice {
  std::vector<Index> used;
  std::optional<Index> weights;
};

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

template <class Entry>
void reject_infinities(const Entry* entries, const Geometry& geometry,
                       std::span<const Index> positions) {
  constexpr Index grain = 1 << 18;
  std::vector<int> found(divide_up(geometry.cells(), grain));
  parallel_ranges(geometry.cells(), grain, [&](Index begin, Index end) {
    int any = 0;
    for (Index at = begin; at < end; ++at) any |= static_cast<int>(std::isinf(entries[at]));
    found[begin / grain] = any;
  });
  if (std::ranges::count(found, 1) == 0) return;
  const Cell cell = geometry.cell(std::find_if(entries, entries + geometry.cells(),
                                               [](Entry entry) { return std::isinf(entry); }) -
                                  entries);
  reject("row {}, column {} is infinite; entries must be finite, or NaN if missing", cell[0],
         positions[cell[1]]);
}

template <class Entry>
DataTable array_columns(const Tensor& array, const Entry* entries, const ColumnChoice& choice) {
  const Geometry geometry(array.view.shape, array.view.layout);
  const Index rows = geometry.shape()[0];
  const auto at = [&](Index row, Index column) {
    return entries[(row * geometry.stride(0)) + (column * geometry.stride(1))];
  };
  DataTable table{.values = array, .positions = choice.used};
  if (choice.used != every_index(geometry.shape()[1])) {
    const Index width = std::ssize(choice.used);
    const auto copy = allocate_buffer<Entry>(rows * width);
    parallel_ranges(rows, 4096, [&](Index begin, Index end) {
      Entry* out = copy.get() + (begin * width);
      for (Index row = begin; row < end; ++row) {
        for (const Index column : choice.used) *out++ = at(row, column);
      }
    });
    table.values = {{copy.get(), {rows, width}}, copy};
  }
  for (Index row = 0; choice.weights && row < rows; ++row)
    table.weights.push_back(at(row, *choice.weights));
  const TensorView& view = table.values.view;
  reject_infinities(std::get<const Entry*>(view.data), {view.shape, view.layout}, choice.used);
  return table;
}

/// Throws unless the column is wholly numbers, or wholly text that nobody asked for.
void check_column(const ColumnSurvey& survey, const std::string& mention, bool asked) {
  if (survey.word_line == 0) return;
  if (!asked && survey.number_line == 0 && !resembles_number(survey.word)) return;
  const std::string cell =
      fmt::format("line {}, {}: {}", survey.word_line, mention, cited(survey.word));
  const auto value = parse_cell(survey.word);
  require(!value || !std::isinf(*value), "{} is infinite; a cell must be finite or missing", cell);
  require(!value,
          "{} has another decimal mark than the rest, or separates thousands; correct it, or give "
          "--decimal point or --decimal comma",
          cell);
  if (asked) reject("{} is not a number", cell);
  reject("{} is not a number{}; correct it, or leave the column out with --ignore", cell,
         survey.number_line > survey.word_line
             ? fmt::format(", though line {} has one", survey.number_line)
             : "");
}

/// Whether value(row) counts up by one from 0 or 1.
template <class Value>
bool counts_rows(Index rows, const Value& value) {
  const double first = value(0);
  for (Index row = 1; row < rows; ++row) {
    if (value(row) != first + static_cast<double>(row)) return false;
  }
  return first == 0 || first == 1;
}

bool is_index_name(const std::string& name) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char letter) { return letter == '.' || letter == ':' || letter == '#'; });
  word.erase(0, word.find_last_of("_ ") + 1);
  return name.starts_with("Unnamed: ") || name == "...1" || name.ends_with("ID") ||
         name.ends_with("Id") ||
         is_one_of(word, {"", "id", "idx", "index", "row", "rowid", "no", "nr", "num", "number",
                          "n°", "№", "obs", "observation", "case", "record", "sample", "subject"});
}

/// Days and doses also count up by one, so only its name can condemn such a column.
bool is_running_number(TableBody& body, Index slot, const ColumnNames& columns, Index column) {
  const Index width = std::ssize(body.surveys);
  if (width == 1 || body.rows < 2 ||
      !counts_rows(body.rows, [&](Index row) { return body.values.get()[(row * width) + slot]; }))
    return false;
  if (!columns.names.empty() && is_index_name(columns.names[column])) return true;
  constexpr Index beyond_chance = 10;
  if (body.rows < beyond_chance) return false;
  require(column > 0 || !columns.names.empty(),
          "the first column counts the rows, and could be an index or data; give --row-names yes "
          "or no");
  body.remarks.push_back(columns.mention(column) + " counts the rows, and is used as data");
  return false;
}

/// Drops the other slots of each row, in place.
Tensor keep_slots(const TableBody& body, std::span<const Index> slots) {
  const Index width = std::ssize(body.surveys);
  double* out = body.values.get();
  for (Index row = 0; std::ssize(slots) < width && row < body.rows; ++row) {
    for (const Index slot : slots) *out++ = body.values.get()[(row * width) + slot];
  }
  return {{body.values.get(), {body.rows, std::ssize(slots)}}, body.values};
}

DataTable text_columns(const MappedFile& text, const TableOptions& options) {
  const bool asked = !options.columns.empty();
  TableLayout layout = find_layout(text.bytes, options, TableContent::numbers);
  const ColumnNames& columns = layout.columns;
  ColumnChoice choice = choose_columns(columns, options);
  DataTable table;
  const auto set_aside = [&](Index column) {
    table.set_aside.push_back(columns.name(column).empty() ? columns.mention(column)
                                                           : columns.name(column));
  };
  const bool has_first = std::ranges::count(choice.used, 0) > 0;
  layout.names_rows &= asked != has_first && choice.weights != 0;
  if (layout.names_rows && std::erase(choice.used, 0) > 0) set_aside(0);
  require(!choice.used.empty(), "it has no column but the row names");

  std::vector<Index> wanted = choice.used;
  if (choice.weights) wanted.push_back(*choice.weights);
  TableBody body = read_body(text, layout, wanted, find_style(layout, wanted, options.decimal));
  std::vector<Index> slots;
  for (Index slot = 0; slot < std::ssize(choice.used); ++slot) {
    const Index column = wanted[slot];
    check_column(body.surveys[slot], columns.mention(column), asked);
    const bool vouched = asked || (column == 0 && options.row_names);
    if (asked || (body.surveys[slot].number_line > 0 &&
                  (vouched || !is_running_number(body, slot, columns, column)))) {
      slots.push_back(slot);
      table.positions.push_back(column);
      if (!columns.names.empty()) table.names.push_back(columns.names[column]);
    } else if (column < layout.least_cells || body.surveys[slot].word_line > 0) {
      set_aside(column);
    }
  }
  require(!slots.empty(),
          "no column holds numbers: line {} starts {}; see --delimiter and --encoding",
          layout.rows[0].line, cited(layout.rows[0][0]));
  if (choice.weights) {
    check_column(body.surveys.back(), columns.mention(*choice.weights), true);
    for (Index row = 1; row <= body.rows; ++row)
      table.weights.push_back(body.values.get()[(row * wanted.size()) - 1]);
  }
  table.values = keep_slots(body, slots);
  const auto name_as_number = [&](Index row) {
    return parse_cell(body.row_names[row]).value_or(-1);
  };
  if (layout.names_rows && !counts_rows(body.rows, name_as_number))
    table.row_names = std::move(body.row_names);
  table.remarks = std::move(body.remarks);
  return table;
}

/// The places, among the columns that were read, of those that the options choose.
std::vector<Index> chosen_variables(const DataTable& table, const TableOptions& options) {
  ColumnNames columns{.count = table.positions.back() + 1};
  if (!table.names.empty()) columns.names.resize(columns.count);
  for (std::size_t place = 0; place < table.names.size(); ++place)
    columns.names[table.positions[place]] = table.names[place];
  std::vector<Index> places;
  for (const Index position : choose_columns(columns, options).used) {
    const auto found = std::ranges::find(table.positions, position);
    if (found != table.positions.end()) places.push_back(found - table.positions.begin());
    require(found != table.positions.end() || options.columns.empty(),
            "column {} is not a variable of the covariance", position);
  }
  require(!places.empty(), "the options leave none of the covariance's variables");
  return places;
}

template <class Value>
void keep_places(std::vector<Value>& values, std::span<const Index> places) {
  if (values.empty()) return;
  std::vector<Value> kept;
  kept.reserve(places.size());
  for (const Index place : places) kept.push_back(values[place]);
  values = std::move(kept);
}

}  // namespace

DataTable read_table(const std::filesystem::path& path, const TableOptions& options) {
  const auto parse = [&](const MappedFile& file) {
    if (!is_npy(file)) return text_columns(decode_text(file, options.encoding), options);
    const Tensor array = npy_table(file);
    const ColumnChoice choice = choose_columns({array.view.shape[1]}, options);
    return std::visit([&](const auto* entries) { return array_columns(array, entries, choice); },
                      array.view.data);
  };
  DataTable table;
  with_threads(options.threads, [&] { table = naming_file(path, map_or_copy(path), parse); });
  return table;
}

DataTable read_covariance(const std::filesystem::path& path, const TableOptions& options) {
  TableOptions whole = options;
  whole.columns.clear();
  whole.ignore.clear();
  DataTable table = read_table(path, whole);
  const TensorView view = table.values.view;
  require(view.shape[0] == view.shape[1], "a covariance must be square, but {} is {}",
          path == "-" ? "standard input" : path.string(), describe(view.shape));
  if (table.names.empty()) table.names = table.row_names;
  if (options.columns.empty() && options.ignore.empty()) return table;

  const std::vector<Index> places = chosen_variables(table, options);
  const Index side = std::ssize(places);
  const auto entries = allocate_buffer<double>(side * side);
  const Geometry geometry(view.shape, view.layout);
  const auto copy = [&](const auto* source) {
    double* out = entries.get();
    for (const Index row : places) {
      for (const Index column : places) *out++ = source[geometry.offset({row, column})];
    }
  };
  std::visit(copy, view.data);
  table.values = {{entries.get(), {side, side}}, entries};
  keep_places(table.names, places);
  keep_places(table.row_names, places);
  keep_places(table.positions, places);
  return table;
}

}  // namespace planted
