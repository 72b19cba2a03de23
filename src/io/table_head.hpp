#pragma once

#include "io/table_layout.hpp"

namespace planted {

/// How many of a row's cells hold numbers, and how many words. The others are missing.
struct CellCounts {
  Index numbers = 0;
  Index words = 0;
};

/// The first rows of a text, cut at one delimiter.
struct TableHead {
  char delimiter = ',';
  std::vector<TextRecord> rows = {};
  // Titles come first, so these are judged from the later half of the rows.
  Index width = 0;                  ///< The commonest number of cells.
  std::vector<Index> numeric = {};  ///< The columns that hold mostly numbers.

  /// In the numeric columns.
  [[nodiscard]] CellCounts count(const TextRecord& row) const;
};

/// With the delimiter that reads the rows best, unless the options give one.
TableHead read_head(std::string_view text, const TableOptions& options, TableContent content);

}  // namespace planted
