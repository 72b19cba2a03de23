#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "planted/problem.hpp"
#include "poly/tokens.hpp"

namespace planted {

/// Reads polynomials, matrices and relations from a text's tokens.
class ExpressionReader {
 public:
  /// The text and the variables outlive the reader.
  explicit ExpressionReader(std::string_view text, const std::vector<Variable>& variables = {});

  [[nodiscard]] const Token& next() const { return tokens_[at_]; }
  const Token& take();
  /// Takes the next token if it is this symbol or keyword.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Rejects the next token in favour of what is wanted.
  [[noreturn]] void expected(std::string_view wanted) const;
  void skip_line_end();

  /// Takes a name that is not in use, for a definition to follow.
  const Token& new_name();
  void define(std::string_view name, Polynomial value) { names_.emplace(name, std::move(value)); }

  /// With `wraps`, a line that starts with + or - continues the one before.
  Polynomial polynomial(bool wraps);
  /// The rows of a matrix, of which a polynomial is the least.
  std::vector<std::vector<Polynomial>> matrix(bool wraps);
  /// One constraint for each relation of a chain such as 0 <= x <= 1.
  std::vector<Constraint> relations();

 private:
  [[nodiscard]] bool continues_with(std::initializer_list<std::string_view> symbols, bool wraps);
  std::vector<Polynomial> list(std::string_view open, std::string_view close);
  /// Counts work that is about to be done, and rejects the token if the text asks for too much.
  void spend(const Token& token, double work);
  Polynomial multiply(const Token& token, const Polynomial& left, const Polynomial& right);
  Polynomial product();
  Polynomial power();
  Polynomial operand();

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  double spent_ = 0;
  std::unordered_map<std::string_view, Polynomial> names_;
};

/// Runs a step of arithmetic or checking, and gives the token's place to any complaint.
template <class Step>
auto located(const Token& token, const Step& step) {
  try {
    return step();
  } catch (const std::invalid_argument& error) {
    reject_at(token, error.what());
  }
}

}  // namespace planted
