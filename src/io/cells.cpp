#include "io/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/records.hpp"

namespace planted {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

std::optional<double> plain_number(std::string_view text, char decimal) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value, fast_float::parse_options(fast_float::general, decimal));
  if (error == std::errc::invalid_argument || end != text.end() || text.ends_with(',')) return {};
  return value;
}

bool drop_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  const auto* found =
      std::ranges::find_if(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
  if (found != prefixes.end()) text.remove_prefix(found->size());
  return found != prefixes.end();
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(decimal_digits));
  text.remove_prefix(digits.size());
  return digits;
}

/// A number with a plus or a typographic minus, or with its thousands separated.
std::optional<double> typeset_number(std::string_view text, NumberStyle style) {
  std::string plain = drop_prefix(text, {"-", "\u2212"}) ? "-" : "";
  if (plain.empty()) drop_prefix(text, {"+"});
  const std::string_view leading = take_digits(text);
  plain += leading;
  const std::string_view other_mark = style.decimal == '.' ? "," : ".";
  while (drop_prefix(text, {"'", "\u2019", "\u00A0", "\u202F"}) ||
         (style.grouped && drop_prefix(text, {other_mark}))) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3 || leading.empty() || leading.size() > 3 || leading[0] == '0') return {};
    plain += group;
  }
  return plain_number(plain.append(text), style.decimal);
}

char lower_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

std::optional<double> parse_cell(std::string_view cell, NumberStyle style) {
  if (const auto value = plain_number(cell, style.decimal)) return value;
  cell = trimmed(cell);
  if (is_one_of(cell, {"", "na", "n/a", "#n/a", "<na>", "null", "none", "?", "."})) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return typeset_number(cell, style);
}

std::optional<double> parse_cell(std::string_view cell) {
  const auto value = parse_cell(cell, {'.', true});
  return value ? value : parse_cell(cell, {',', true});
}

bool holds_number(std::string_view cell) {
  const auto value = parse_cell(cell);
  return value && !std::isnan(*value);
}

bool resembles_number(std::string_view cell) {
  std::string bare;
  if (cell.ends_with('-')) cell.remove_suffix(1);
  while (!cell.empty()) {
    if (drop_prefix(cell, {" ", "\u00A0", "%", "(", ")", "<", ">", "$", "€", "£", "¥"})) continue;
    bare += cell.front();
    cell.remove_prefix(1);
  }
  return holds_number(bare);
}

bool only_digits(std::string_view cell) { return !take_digits(cell).empty() && cell.empty(); }

std::string_view trimmed(std::string_view cell) {
  cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of(" \t")));
  return cell.substr(0, cell.find_last_not_of(" \t") + 1);
}

std::string lower_case(std::string_view cell) {
  std::string lower(cell);
  std::ranges::transform(lower, lower.begin(), lower_letter);
  return lower;
}

std::int64_t count_lines(std::string_view text) {
  // Counting in bytes lets the compiler compare a whole vector of them at once.
  constexpr std::size_t block = 240;
  std::int64_t lines = 1;
  for (std::size_t start = 1; start < text.size(); start += block) {
    const std::size_t end = std::min(text.size(), start + block);
    std::uint8_t ends = 0;
    for (std::size_t at = start; at < end; ++at) {
      const int after_return =
          static_cast<int>(text[at - 1] == '\r') & static_cast<int>(text[at] != '\n');
      ends += static_cast<int>(text[at - 1] == '\n') | after_return;
    }
    lines += ends;
  }
  return lines;
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return std::ranges::equal(cell, word, {}, lower_letter, lower_letter);
  });
}

bool is_index_name(const std::string& name) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char letter) { return letter == '.' || letter == ':' || letter == '#'; });
  word.erase(0, word.find_last_of("_ ") + 1);
  return name.starts_with("Unnamed: ") || name == "...1" || name.ends_with("ID") ||
         name.ends_with("Id") ||
         is_one_of(word, {"", "id", "idx", "index", "row", "rowid", "no", "nr", "num", "number",
                          "n°", "№", "obs", "observation", "case", "record", "sample", "subject"});
}

bool is_value_name(std::string_view name) {
  return is_one_of(trimmed(name), {"value", "values", "val"});
}

std::string cited(std::string_view cell) {
  constexpr std::size_t longest = 40;
  std::string shown = valid_utf8(cell.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, '?');
  return fmt::format("\"{}{}\"", shown, cell.size() > longest ? "..." : "");
}

}  // namespace planted
