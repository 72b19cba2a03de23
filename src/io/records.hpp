#pragma once

#include <csv.h>

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file_access.hpp"
#include "planted/tensor.hpp"

// From a file's bytes to rows of cells.
namespace planted {

/// The file as UTF-8 without a byte-order mark, copied only if it has another encoding.
MappedFile decode_text(MappedFile file, const std::optional<std::string>& encoding);

/// With a replacement character for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// Adds a remark if two names differ only in letter case, Unicode form or a final full stop.
void remark_on_twins(std::span<const std::string> names, std::vector<std::string>& remarks);

/// One row that is not blank.
struct TextRecord {
  Index line = 0;
  std::string_view onwards;  ///< The text from this row on.
  std::string letters;       ///< The cells, end to end.
  std::vector<std::size_t> starts = {0};

  [[nodiscard]] Index size() const { return std::ssize(starts) - 1; }
  /// The size without the empty cells at the end.
  [[nodiscard]] Index filled() const;
  /// Empty beyond the last.
  std::string_view operator[](Index cell) const {
    if (cell >= size()) return {};
    return {letters.data() + starts[cell], starts[cell + 1] - starts[cell]};
  }
};

class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter, Index first_line = 1);
  RecordReader(const RecordReader&) = delete;
  RecordReader(RecordReader&&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  RecordReader& operator=(RecordReader&&) = delete;
  ~RecordReader() { csv_free(&parser_); }

  /// Null at the end, or beyond the last line. The record lasts until the next call.
  const TextRecord* next(Index last_line = std::numeric_limits<Index>::max());

  /// The text from the next line on, and that line's number.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] Index line() const { return line_; }
  /// Passes over a line of this length, before its line end, which the caller has read.
  void skip_line(std::size_t length);

  /// Whether the text has ended inside quotes.
  [[nodiscard]] bool unclosed() const { return !complete_; }
  void require_closed() const;

 private:
  void feed_line();

  csv_parser parser_{};
  std::string_view rest_;
  std::size_t to_line_feed_ = 0;
  Index line_;
  TextRecord record_;
  bool complete_ = true;
};

}  // namespace planted
