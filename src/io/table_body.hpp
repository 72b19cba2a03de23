#pragma once

#include <memory>

#include "io/table_layout.hpp"

namespace planted {

/// What a column holds besides missing cells.
struct ColumnSurvey {
  Index number_line = 0;  ///< Of the first finite number, or 0.
  Index word_line = 0;    ///< Of the first other cell, or 0.
  std::string word = {};

  void note_number(Index line) {
    if (number_line == 0) number_line = line;
  }
  /// The cell's number, or NaN if it is missing or anything else.
  double read(std::string_view cell, NumberStyle style, Index line);
  /// Throws unless the column is wholly numbers, or wholly text that nobody asked for.
  void check(const std::string& mention, bool asked) const;
};

/// Some columns of every row of data.
struct TableBody {
  Index rows = 0;
  std::shared_ptr<double> values = {};  ///< Row by row, with NaN for what is not a number.
  std::vector<ColumnSurvey> surveys = {};
  std::vector<std::string> row_names = {};
  std::vector<std::string> remarks = {};
};

/// A spreadsheet's last row often sums up the others, and would pass for a distant point.
std::string_view without_totals(std::string_view text, char delimiter,
                                std::vector<std::string>& remarks);

TableBody read_body(const MappedFile& text, const TableLayout& layout,
                    std::span<const Index> columns, NumberStyle style);

}  // namespace planted
