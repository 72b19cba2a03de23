#pragma once

#include <string_view>
#include <vector>

namespace planted {

struct Token {
  enum class Kind { name, number, symbol, line_end, end };

  Kind kind;
  std::string_view text;  ///< A symbol has its plain spelling: "<=" for "≤", "^" for "**".
  int line;
  int column;  ///< In characters, from 1.
};

/// Drops comments, blank lines and line ends inside brackets. The last token is the end.
std::vector<Token> tokenise(std::string_view text);

/// Throws InputError with the token's place.
[[noreturn]] void reject_at(const Token& token, std::string_view message);

/// Whether the text can name a variable.
bool is_name(std::string_view text);

/// Whether the name is the keyword in any case.
bool is_word(std::string_view name, std::string_view keyword);

}  // namespace planted
