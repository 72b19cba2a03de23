#pragma once

#include "io/cells.hpp"
#include "io/records.hpp"
#include "planted/tables.hpp"

// Where the block of data lies in a text, judged from its first rows.
namespace planted {

/// A table's columns, by their positions in the file.
struct ColumnNames {
  Index count = 0;
  std::vector<std::string> names = {};  ///< One each, if the file has a header.

  [[nodiscard]] std::string name(Index column) const { return names.empty() ? "" : names[column]; }
  /// "column 3" or "column "height"".
  [[nodiscard]] std::string mention(Index column) const;
  /// Its name, or else "column 3".
  [[nodiscard]] std::string title(Index column) const {
    return name(column).empty() ? mention(column) : name(column);
  }
  /// By name, or else by position, or else by name in another letter case.
  [[nodiscard]] Index find(const std::string& wanted) const;
};

/// The positions that the options leave, and that of the weights.
struct ColumnChoice {
  std::vector<Index> used;
  std::optional<Index> weights;
};

ColumnChoice choose_columns(const ColumnNames& columns, const TableOptions& options);

struct TableLayout {
  char delimiter = ',';
  ColumnNames columns = {};
  Index least_cells = 0;  ///< In a row: it may leave out the empty ones of trailing separators.
  std::vector<TextRecord> rows = {};  ///< The first rows of data; at least one.
  bool names_rows = false;            ///< Whether the first column holds names or an index.
  bool header_is_comment = false;     ///< As NumPy's is, but so is a remark above a list.
  std::vector<std::string> remarks = {};

  /// Throws InputError unless the row has a cell for each column.
  void check_size(const TextRecord& row) const;
};

enum class TableContent { numbers, labels };

TableLayout find_layout(std::string_view text, const TableOptions& options, TableContent content);

/// The style of the numbers in these columns.
NumberStyle find_style(const TableLayout& layout, std::span<const Index> columns,
                       std::optional<char> decimal);

}  // namespace planted
