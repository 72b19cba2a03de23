#include "poly/tokens.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "core/require.hpp"

namespace planted {
namespace {

using Kind = Token::Kind;
using Spelling = std::pair<std::string_view, std::string_view>;

// Longer spellings come first. The empty meaning is a space.
constexpr auto spellings = std::to_array<Spelling>(
    {{" ", ""},       {"**", "^"},     {"*", "*"},       {"+", "+"},       {"-", "-"},
     {"^", "^"},      {"/", "/"},      {"(", "("},       {")", ")"},       {"[", "["},
     {"]", "]"},      {",", ","},      {";", ","},       {":", ":"},       {"<=", "<="},
     {">=", ">="},    {"==", "="},     {"=", "="},       {"\t", ""},       {"\u00a0", ""},
     {"\ufeff", ""},  {"\u2002", ""},  {"\u2003", ""},   {"\u2009", ""},   {"\u200b", ""},
     {"\u202f", ""},  {"\u3000", ""},  {"\u2264", "<="}, {"\u2265", ">="}, {"\u2212", "-"},
     {"\u2013", "-"}, {"\u00b7", "*"}, {"\u00d7", "*"},  {"\u22c5", "*"}});

constexpr auto keywords = std::to_array<std::string_view>(
    {"variables", "binary", "spin", "let", "minimize", "minimise", "maximize", "maximise", "prove",
     "subject", "frobenius", "outer"});

const Spelling* symbol_at(std::string_view text) {
  const auto* found = std::ranges::find_if(spellings, [&](const Spelling& spelling) {
    return text.front() == spelling.first.front() && text.starts_with(spelling.first);
  });
  return found == spellings.end() ? nullptr : found;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_continuation(char byte) { return std::countl_one(static_cast<unsigned char>(byte)) == 1; }

/// The bytes of the letter or digit that the text starts with, or 0. Any character beyond ASCII
/// that is not a symbol counts as a letter.
std::size_t letter_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  if (length == 0) {
    const int lower = first | ' ';
    return (lower >= 'a' && lower <= 'z') || first == '_' || is_digit(text.front()) ? 1 : 0;
  }
  const bool whole = length >= 2 && length <= 4 && length <= text.size() &&
                     std::ranges::all_of(text.substr(1, length - 1), is_continuation);
  return whole && symbol_at(text) == nullptr ? length : 0;
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (const std::size_t more = letter_length(text.substr(length))) length += more;
  return length;
}

std::size_t number_length(std::string_view text) {
  if (!is_digit(text.front()) && text.front() != '.') return 0;
  const auto skip = [&](std::string_view letters, std::size_t from) {
    return std::min(text.size(), text.find_first_not_of(letters, from));
  };
  const std::size_t length = skip("0123456789.", 0);
  if (length == text.size() || (text[length] | ' ') != 'e') return length;
  const std::size_t digits = std::min(skip("+-", length + 1), length + 2);
  const std::size_t end = skip("0123456789", digits);
  return end > digits ? end : length;
}

[[noreturn]] void reject_character(const Token& place, char letter) {
  if (letter == '<' || letter == '>' || letter == '!') {
    reject_at(place, "the relations are <=, >= and =");
  }
  if (letter < ' ' || letter > '~') reject_at(place, "this is not UTF-8 text; save it as such");
  reject_at(place, fmt::format("unexpected character '{}'", letter));
}

int depth_change(std::string_view symbol) {
  if (symbol == "(" || symbol == "[") return 1;
  return symbol == ")" || symbol == "]" ? -1 : 0;
}

/// Returns how deep in brackets the line ends.
int tokenise_line(std::string_view text, int line, int depth, std::vector<Token>& tokens) {
  int column = 1;
  while (!text.empty() && !text.starts_with('#')) {
    Token token{Kind::symbol, {}, line, column};
    const std::size_t digits = number_length(text);
    std::size_t length = digits > 0 ? digits : name_length(text);
    if (digits > 0) {
      token = {Kind::number, text.substr(0, length), line, column};
      // Within brackets a comma parts entries, and a mistake there shows in their number.
      if (depth == 0 && length + 1 < text.size() && text[length] == ',' &&
          is_digit(text[length + 1])) {
        reject_at(token, "a decimal needs a point, and constraints a space after their comma");
      }
    } else if (length > 0) {
      token = {Kind::name, text.substr(0, length), line, column};
    } else if (const Spelling* symbol = symbol_at(text)) {
      length = symbol->first.size();
      token.text = symbol->second;
      depth += depth_change(token.text);
    } else {
      reject_character(token, text.front());
    }
    if (!token.text.empty()) tokens.push_back(token);
    if (!text.starts_with("\ufeff")) {
      column += static_cast<int>(
          std::ranges::count_if(text.substr(0, length), std::not_fn(is_continuation)));
    }
    text.remove_prefix(length);
  }
  if (depth <= 0 && !tokens.empty() && tokens.back().kind != Kind::line_end) {
    tokens.push_back({Kind::line_end, {}, line, column});
  }
  return depth;
}

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
  std::vector<Token> tokens;
  int depth = 0;
  for (int line = 1; !text.empty(); ++line) {
    const std::size_t length =
        std::ranges::find_first_of(text, std::string_view("\r\n")) - text.begin();
    depth = tokenise_line(text.substr(0, length), line, depth, tokens);
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  const Token last = tokens.empty() ? Token{Kind::end, {}, 1, 1} : tokens.back();
  tokens.push_back({Kind::end, {}, last.line, last.column});
  return tokens;
}

void reject_at(const Token& token, std::string_view message) {
  reject("line {}, column {}: {}", token.line, token.column, message);
}

bool is_word(std::string_view name, std::string_view keyword) {
  return std::ranges::equal(name, keyword, {}, [](char letter) { return letter | ' '; });
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && name_length(text) == text.size() &&
         std::ranges::none_of(keywords, [&](auto keyword) { return is_word(text, keyword); });
}

}  // namespace planted
