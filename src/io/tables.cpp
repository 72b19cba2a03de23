#include "planted/tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "io/source.hpp"
#include "io/table_body.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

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

/// Whether value(row) counts up by one from 0 or 1.
template <class Value>
bool counts_rows(Index rows, const Value& value) {
  const double first = value(0);
  for (Index row = 1; row < rows; ++row) {
    if (value(row) != first + static_cast<double>(row)) return false;
  }
  return first == 0 || first == 1;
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
  const auto set_aside = [&](Index column) { table.set_aside.push_back(columns.title(column)); };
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
    body.surveys[slot].check(columns.mention(column), asked);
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
    body.surveys.back().check(columns.mention(*choice.weights), true);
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

DataTable table_of(const InputSource& source, const TableOptions& options) {
  if (const auto* text = std::get_if<MappedFile>(&source)) return text_columns(*text, options);
  const auto& stored = std::get<RecoverInput>(source);
  const Tensor array = as_matrix(stored);
  const ColumnChoice choice = choose_columns({array.view.shape[1]}, options);
  DataTable table = std::visit(
      [&](const auto* entries) { return array_columns(array, entries, choice); }, array.view.data);
  table.remarks = stored.remarks;
  return table;
}

DataTable read_table(const std::filesystem::path& path, const TableOptions& options) {
  return read_source(path, options,
                     [&](const InputSource& source) { return table_of(source, options); });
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
