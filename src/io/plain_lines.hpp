#pragma once

#include "io/table_body.hpp"

namespace planted {

/// Reads the usual line several times as fast as the CSV library hands over its cells: one that has
/// every cell, a number among them, and no quotes but a pair round a whole cell.
class PlainLines {
 public:
  PlainLines(const TableLayout& layout, std::span<const Index> columns, NumberStyle style);

  /// Takes the reader's next line into `out` and the body's surveys and names, if it is plain.
  bool read(RecordReader& reader, TableBody& body, double* out) const;

 private:
  [[nodiscard]] bool ends_cell(const char* at, const char* end) const;
  /// The end of a finite number that fills the cell, or null.
  const char* take_number(const char* at, const char* end, double& value) const;
  /// The end of the cell, or null if the library must read it.
  const char* take_text(const char* at, const char* end, std::string_view& text) const;
  /// The start of the next cell, or of the line end after the last. Null if there is none.
  [[nodiscard]] const char* step(const char* at, const char* end, bool last) const;

  std::vector<Index> slots_;  ///< For each column, its place in a row of the body, or -1.
  char delimiter_;
  NumberStyle style_;
  bool names_rows_;
};

}  // namespace planted
