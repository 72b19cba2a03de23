// Whether delimited text is a matrix, a long table, coordinates or edges.
#include <algorithm>
#include <cmath>

#include "io/coordinate_text.hpp"
#include "io/edge_header.hpp"
#include "io/long_table.hpp"
#include "io/source.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

constexpr std::string_view give_form = "give --as matrix, long, coordinates or edges";

/// Whether a column's first rows have a number that could not be a node or an index.
bool has_fractions(const TableLayout& layout, Index column) {
  return std::ranges::any_of(layout.rows, [&](const TextRecord& row) {
    const double value = parse_cell(row[column]).value_or(0);
    return value < 0 || value > std::floor(value);
  });
}

Index first_with_fractions(const TableLayout& layout) {
  Index column = 0;
  while (column < layout.least_cells && !has_fractions(layout, column)) ++column;
  return column;
}

class TextReader {
 public:
  TextReader(const MappedFile& text, const InputOptions& options, Doubts doubts)
      : text_(&text), options_(&options), table_(&options.table), doubts_(doubts) {}

  [[nodiscard]] RecoverInput read_as(TextForm form) const {
    if (form == TextForm::matrix) return matrix();
    if (form == TextForm::long_table) return *read_long_table(layout(), *table_, true).array;
    if (form == TextForm::coordinates) return coordinates();
    return edges();
  }

  [[nodiscard]] RecoverInput read() const {
    const bool may_be_edges = table_->columns.empty() && table_->ignore.empty() &&
                              !table_->header && !table_->row_names && !table_->decimal;
    if (may_be_edges && has_edge_header(text_->bytes, table_->delimiter)) return named_edges();
    std::optional<TableLayout> found;
    try {
      found = layout();
    } catch (const InputError& fault) {
      if (!may_be_edges) throw;
      return edges_or(fault);
    }
    const Index width = found->least_cells;
    const Index whole_columns = first_with_fractions(*found);
    const bool could_list_nodes = may_be_edges && whole_columns == width && width <= largest_edge;
    try {
      LongReading reading = read_long_table(*found, *table_, false);
      if (reading.array) return std::move(*reading.array);
      if (!reading.doubt.empty()) return doubted(reading.doubt);
    } catch (const InputError& fault) {
      const auto ragged = [&](const TextRecord& row) { return row.size() != found->columns.count; };
      if (!could_list_nodes ||
          !(found->columns.names.empty() || std::ranges::any_of(found->rows, ragged)))
        throw;
      return edges_or(fault);
    }
    if (could_list_nodes) return edges_or_matrix(*found);
    if (may_be_edges && whole_columns == width - 1 && is_narrow(*found)) {
      return doubted(
          "its rows could be those of a matrix, or indices and a value; weighted edges need a "
          "header such as source,target,weight");
    }
    return matrix();
  }

 private:
  [[nodiscard]] TableLayout layout() const {
    return find_layout(text_->bytes, *table_, TableContent::numbers);
  }

  [[nodiscard]] RecoverInput edges() const {
    return parse_edge_list(text_->bytes, table_->delimiter, options_->form.has_value());
  }

  [[nodiscard]] RecoverInput matrix() const {
    DataTable table = table_of(*text_, *table_);
    RecoverInput input{.data = std::move(table.values),
                       .remarks = std::move(table.remarks),
                       .set_aside = std::move(table.set_aside),
                       .format = "table"};
    if (!table.names.empty() || !table.row_names.empty()) {
      input.mode_names.resize(2);
      input.mode_names[0].indices = std::move(table.row_names);
      input.mode_names[1].indices = std::move(table.names);
    }
    return input;
  }

  /// Through the reader of tables, for its headers and delimiters.
  [[nodiscard]] RecoverInput coordinates() const {
    TableOptions options = *table_;
    if (!options.row_names && layout().columns.names.empty()) options.row_names = false;
    DataTable table = table_of(*text_, options);
    RecoverInput input = coordinates_of_rows(table.values);
    input.remarks.insert(input.remarks.begin(), table.remarks.begin(), table.remarks.end());
    input.set_aside = std::move(table.set_aside);
    return input;
  }

  static bool is_narrow(const TableLayout& layout) {
    return layout.least_cells > min_order && layout.least_cells <= max_order + 1 &&
           std::ssize(layout.rows) > layout.least_cells && !layout.names_rows;
  }

  [[nodiscard]] RecoverInput doubted(std::string_view doubt) const {
    require(doubts_ == Doubts::remark, "{}; {}", doubt, give_form);
    RecoverInput input = matrix();
    input.remarks.push_back(fmt::format("`recover` needs --as, since {}", doubt));
    return input;
  }

  [[nodiscard]] RecoverInput edges_or(const InputError& table_fault) const {
    try {
      return edges();
    } catch (const InputError& edge_fault) {
      reject("as a table, {}. As an edge list, {}", table_fault.what(), edge_fault.what());
    }
  }

  /// Coordinates are called u, v, w too.
  [[nodiscard]] RecoverInput named_edges() const {
    try {
      return edges();
    } catch (const InputError& fault) {
      if (doubts_ == Doubts::refuse) throw;
      try {
        return doubted(fmt::format("its header is that of an edge list, but {}", fault.what()));
      } catch (const InputError&) {
        throw fault;  // NOLINT(cert-err09-cpp, cert-err61-cpp,
                      // misc-throw-by-value-catch-by-reference)
      }
    }
  }

  /// For text whose cells are all words or whole numbers.
  [[nodiscard]] RecoverInput edges_or_matrix(const TableLayout& layout) const {
    // A comment above edges can pass for a header.
    const bool headed = !layout.columns.names.empty() && !layout.header_is_comment &&
                        text_->bytes.find_first_of("#%") != 0;
    if (!headed && doubts_ == Doubts::refuse && layout.least_cells > 1) {
      try {
        return edges();
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is reported below.
      }
    }
    std::optional<RecoverInput> table;
    try {
      table = matrix();
    } catch (const InputError& fault) {
      return edges_or(fault);
    }
    const Shape shape = table->shape();
    const bool bare = table->set_aside.empty();
    if (bare && shape[1] == 1) return std::move(*table);
    if (headed && (shape[1] > 1 || layout.least_cells <= 4)) {
      if (!bare || shape[1] > max_order + 1 || shape[0] <= shape[1]) return std::move(*table);
      return doubted("its whole numbers could be a matrix, or edges under an unknown header");
    }
    try {
      RecoverInput listed = edges();
      if (doubts_ == Doubts::refuse || shape[1] == 1) return listed;
    } catch (const InputError& fault) {
      return is_narrow(layout) ? doubted(fault.what()) : std::move(*table);
    }
    table->remarks.emplace_back(
        "`recover` takes these whole numbers for edges, unless --as matrix");
    return std::move(*table);
  }

  const MappedFile* text_;
  const InputOptions* options_;
  const TableOptions* table_;
  Doubts doubts_;
};

}  // namespace

RecoverInput input_of(InputSource source, const std::filesystem::path& path,
                      const InputOptions& options, Doubts doubts) {
  if (const auto* text = std::get_if<MappedFile>(&source)) {
    const TextReader reader(*text, options, doubts);
    if (options.form) return reader.read_as(*options.form);
    return extension_of(path) == ".edges" ? reader.read_as(TextForm::edges) : reader.read();
  }
  auto& array = std::get<RecoverInput>(source);
  require(options.form.value_or(TextForm::matrix) == TextForm::matrix,
          "it is not delimited text, so --as can only be matrix");
  if (options.form || !options.table.columns.empty() || !options.table.ignore.empty())
    array.data = table_of(source, options.table).values;
  return std::move(array);
}

}  // namespace planted
