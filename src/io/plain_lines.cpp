#include "io/plain_lines.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>

namespace planted {
namespace {

const char* after_blanks(const char* at, const char* end) {
  while (at < end && (*at == ' ' || *at == '\t')) ++at;
  return at;
}

}  // namespace

PlainLines::PlainLines(const TableLayout& layout, std::span<const Index> columns, NumberStyle style)
    : slots_(layout.columns.count, -1),
      delimiter_(layout.delimiter),
      style_(style),
      names_rows_(layout.names_rows) {
  for (Index slot = 0; slot < std::ssize(columns); ++slot) slots_[columns[slot]] = slot;
}

inline bool PlainLines::ends_cell(const char* at, const char* end) const {
  return at == end || *at == delimiter_ || is_line_end(*at) || (delimiter_ == ' ' && *at == '\t');
}

[[gnu::flatten]] inline const char* PlainLines::take_number(const char* at, const char* end,
                                                            double& value) const {
  // The library branches on the sign, which the processor cannot predict.
  const auto negative = static_cast<std::uint64_t>(at < end && *at == '-');
  at += negative;
  const auto [after, error] = fast_float::from_chars_advanced(
      at, end, value, fast_float::parse_options(fast_float::general, style_.decimal));
  const bool fills =
      error == std::errc() && *at != '-' && ends_cell(after, end) && after[-1] != ',';
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | (negative << 63U));
  return fills && std::isfinite(value) ? after : nullptr;
}

const char* PlainLines::take_text(const char* at, const char* end, std::string_view& text) const {
  const bool quoted = at < end && *at == '"';
  const char* const start = quoted ? at + 1 : at;
  at = start;
  while (at < end && *at != '"' && (quoted ? !is_line_end(*at) : !ends_cell(at, end))) ++at;
  text = quoted ? std::string_view(start, at) : trimmed({start, at});
  if (quoted && (at == end || *at != '"')) return nullptr;
  if (quoted) ++at;
  return ends_cell(at, end) ? at : nullptr;
}

inline const char* PlainLines::step(const char* at, const char* end, bool last) const {
  if (delimiter_ == ' ') at = after_blanks(at, end);
  if ((at == end || is_line_end(*at)) != last) return nullptr;
  return last || delimiter_ == ' ' ? at : at + 1;
}

bool PlainLines::read(RecordReader& reader, TableBody& body, double* out) const {
  const char* const start = reader.rest().begin();
  const char* const end = reader.rest().end();
  const char* at = delimiter_ == ' ' ? after_blanks(start, end) : start;
  // A blank line is no row, so it must leave `out` alone.
  if (at == end || is_line_end(*at) || style_.decimal == delimiter_) return false;
  std::string_view name;
  bool has_number = false;
  for (std::size_t column = 0; column < slots_.size(); ++column) {
    const Index slot = slots_[column];
    const bool is_name = column == 0 && names_rows_;
    const char* after = slot < 0 || is_name ? nullptr : take_number(at, end, out[slot]);
    if (after != nullptr) {
      body.surveys[slot].note_number(reader.line());
    } else {
      std::string_view text;
      after = take_text(at, end, text);
      if (after == nullptr) return false;
      if (is_name) name = text;
      if (slot >= 0) out[slot] = body.surveys[slot].read(text, style_, reader.line());
    }
    has_number |= slot >= 0 && !std::isnan(out[slot]);
    at = step(after, end, column + 1 == slots_.size());
    if (at == nullptr) return false;
  }
  if (!has_number) return false;
  if (names_rows_) body.row_names.push_back(valid_utf8(name));
  reader.skip_line(at - start);
  return true;
}

}  // namespace planted
