#include "io/table_body.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <exception>
#include <limits>
#include <utility>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "io/entries.hpp"
#include "io/plain_lines.hpp"

namespace planted {
namespace {

/// Whole lines that one thread reads.
struct TextPiece {
  std::string_view text;
  Index lines = 0;
  Index lines_before = 0;
  TableBody body = {};
  bool unclosed = false;
  std::exception_ptr fault = {};
};

class BodyReader {
 public:
  BodyReader(const MappedFile& file, const TableLayout& layout, std::span<const Index> columns,
             NumberStyle style)
      : file_(&file),
        layout_(&layout),
        columns_(columns),
        style_(style),
        plain_(layout, columns, style) {}

  /// Nothing if a cut fell inside quotes.
  [[nodiscard]] std::optional<TableBody> read(std::string_view text, std::size_t piece_size) const {
    std::vector<TextPiece> pieces = cut(text, piece_size);
    const Index width = std::ssize(columns_);
    const Index lines = pieces.back().lines_before + pieces.back().lines;
    check_array_fits({lines, width}, sizeof(double));
    TableBody body{.values = allocate_buffer<double>(lines * width)};
    body.surveys.resize(width);
    const auto place = [&](Index row) { return body.values.get() + (row * width); };
    parallel_for(std::ssize(pieces), [&](Index index) {
      TextPiece& piece = pieces[index];
      try {
        read_piece(piece, place(piece.lines_before), index + 1 == std::ssize(pieces));
      } catch (const InputError&) {
        piece.fault = std::current_exception();
      }
    });
    for (TextPiece& piece : pieces) {
      if (piece.fault) std::rethrow_exception(piece.fault);
      if (piece.unclosed) return {};
      if (body.rows != piece.lines_before) {
        std::memmove(place(body.rows), place(piece.lines_before),
                     piece.body.rows * width * sizeof(double));
      }
      append(body, std::move(piece.body));
    }
    return body;
  }

 private:
  [[nodiscard]] std::vector<TextPiece> cut(std::string_view text, std::size_t piece_size) const {
    std::vector<TextPiece> pieces;
    while (!text.empty()) {
      const std::size_t size = std::min(text.find('\n', piece_size), text.size() - 1) + 1;
      pieces.push_back({text.substr(0, size)});
      file_->release(pieces.back().text);
      text.remove_prefix(size);
    }
    parallel_for(std::ssize(pieces), [&](Index index) {
      pieces[index].lines = count_lines(pieces[index].text);
      file_->release(pieces[index].text);
    });
    for (Index lines = 0; TextPiece & piece : pieces)
      piece.lines_before = std::exchange(lines, lines + piece.lines);
    return pieces;
  }

  void read_piece(TextPiece& piece, double* out, bool last) const {
    TableBody& body = piece.body;
    body.surveys.resize(columns_.size());
    RecordReader reader(piece.text, layout_->delimiter, layout_->rows[0].line + piece.lines_before);
    for (;; out += columns_.size(), ++body.rows) {
      if (plain_.read(reader, body, out)) continue;
      const TextRecord* row = reader.next();
      if (row == nullptr) break;
      layout_->check_size(*row);
      if (layout_->names_rows) body.row_names.push_back(valid_utf8((*row)[0]));
      for (std::size_t slot = 0; slot < columns_.size(); ++slot)
        out[slot] = body.surveys[slot].read((*row)[columns_[slot]], style_, row->line);
    }
    if (last) reader.require_closed();
    piece.unclosed = reader.unclosed();
    file_->release(piece.text);
  }

  static void append(TableBody& body, TableBody next) {
    body.rows += next.rows;
    std::ranges::move(next.row_names, std::back_inserter(body.row_names));
    for (std::size_t slot = 0; slot < body.surveys.size(); ++slot) {
      ColumnSurvey& survey = body.surveys[slot];
      const ColumnSurvey& later = next.surveys[slot];
      if (survey.number_line == 0) survey.number_line = later.number_line;
      if (survey.word_line == 0) survey = {survey.number_line, later.word_line, later.word};
    }
  }

  const MappedFile* file_;
  const TableLayout* layout_;
  std::span<const Index> columns_;
  NumberStyle style_;
  PlainLines plain_;
};

}  // namespace

double ColumnSurvey::read(std::string_view cell, NumberStyle style, Index line) {
  const auto value = parse_cell(cell, style);
  if (value && !std::isinf(*value)) {
    if (!std::isnan(*value)) note_number(line);
    return *value;
  }
  if (word_line == 0) *this = {number_line, line, std::string(cell)};
  return std::numeric_limits<double>::quiet_NaN();
}

void ColumnSurvey::check(const std::string& mention, bool asked) const {
  if (word_line == 0) return;
  if (!asked && number_line == 0 && !resembles_number(word)) return;
  const std::string cell = fmt::format("line {}, {}: {}", word_line, mention, cited(word));
  const auto value = parse_cell(word);
  require(!value || !std::isinf(*value), "{} is infinite; a cell must be finite or missing", cell);
  require(!value,
          "{} has another decimal mark than the rest, or separates thousands; correct it, or give "
          "--decimal point or --decimal comma",
          cell);
  if (asked) reject("{} is not a number", cell);
  reject("{} is not a number{}; correct it, or leave the column out with --ignore", cell,
         number_line > word_line ? fmt::format(", though line {} has one", number_line) : "");
}

std::string_view without_totals(std::string_view text, char delimiter,
                                std::vector<std::string>& remarks) {
  const std::size_t start = text.find_last_of("\r\n", text.find_last_not_of("\r\n\t ,;\""));
  if (start == std::string_view::npos) return text;
  RecordReader reader(text.substr(start), delimiter);
  const TextRecord* last = reader.next();
  if (last == nullptr) return text;
  const std::string_view name = trimmed((*last)[0].substr(0, (*last)[0].find(':')));
  const bool sums_up = name == "All" || is_one_of(name, {"total", "totals", "grand total", "sum",
                                                         "summe", "gesamt", "mean", "average"});
  if (!sums_up) return text;
  // A word that other rows start with is a category.
  const std::string_view opening =
      text.substr(start, text.find(name, start) + name.size() + 1 - start);
  if (text.starts_with(opening.substr(1)) || text.find(opening) < start) return text;
  remarks.push_back("skipped the last row, " + cited(name));
  return text.substr(0, start);
}

TableBody read_body(const MappedFile& text, const TableLayout& layout,
                    std::span<const Index> columns, NumberStyle style) {
  std::vector<std::string> remarks = layout.remarks;
  const std::string_view rows = without_totals(layout.rows[0].onwards, layout.delimiter, remarks);
  const BodyReader reader(text, layout, columns, style);
  // Wide rows get longer pieces, since each piece keeps a survey of every column. So do large
  // files, since the system keeps some pages beside every cut.
  const std::array<std::size_t, 3> least_sizes{1U << 20U, columns.size() * 1024, rows.size() / 256};
  std::optional<TableBody> body = reader.read(rows, std::ranges::max(least_sizes));
  if (!body) body = reader.read(rows, rows.size());
  body->remarks = std::move(remarks);
  return std::move(*body);
}

}  // namespace planted
