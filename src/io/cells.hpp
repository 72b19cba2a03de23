#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

// The lines of a text, and what one cell of a table holds.
namespace planted {

struct NumberStyle {
  char decimal = '.';
  bool grouped = false;  ///< Whether the other of the point and the comma separates thousands.
};

/// NaN for a missing cell, and nothing for a word.
std::optional<double> parse_cell(std::string_view cell, NumberStyle style);

/// In whichever style makes it a number.
std::optional<double> parse_cell(std::string_view cell);

/// Neither a word nor a missing cell.
bool holds_number(std::string_view cell);

/// Whether it is a number but for such things as a currency, a percent sign or brackets.
bool resembles_number(std::string_view cell);

bool only_digits(std::string_view cell);
std::string_view trimmed(std::string_view cell);
std::string lower_case(std::string_view cell);

constexpr bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
/// One more than the line ends that have a letter after them.
std::int64_t count_lines(std::string_view text);
/// Without its end.
std::string_view first_line(std::string_view text);

/// Whatever its letter case.
bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words);

/// Whether a column of running numbers under this name only counts the rows.
bool is_index_name(const std::string& name);

/// Whether it names the column of a long table's values.
bool is_value_name(std::string_view name);

/// Quoted and shortened, for a message.
std::string cited(std::string_view cell);

}  // namespace planted
