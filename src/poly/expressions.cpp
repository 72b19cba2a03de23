#include "poly/expressions.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "poly/checks.hpp"
#include "poly/terms.hpp"
#include "poly/work.hpp"

namespace planted {
namespace {

using Kind = Token::Kind;
using Rows = std::vector<std::vector<Polynomial>>;

constexpr int most_nesting = 200;

// In products of small terms: about a minute, beyond what grows in step with the text.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr double most_expansion_work = 2e4;
#else
constexpr double most_expansion_work = 1e8;
#endif
constexpr double expansion_work_per_token = 100;

/// larger - smaller, where a lone 0 stands for a matrix of zeros.
Constraint difference(const Rows& larger, const Rows& smaller, Relation relation) {
  const std::size_t side = std::max(larger.size(), smaller.size());
  Constraint constraint{relation, std::vector<Polynomial>(side * side)};
  for (const Rows* rows : {&larger, &smaller}) {
    if (*rows == Rows{{Polynomial()}}) continue;
    require(rows->size() == rows->front().size(), "a matrix inequality needs square matrices");
    require(rows->size() == side, "a matrix is compared with one of its own size, or with 0");
    for (std::size_t cell = 0; cell < side * side; ++cell) {
      const Polynomial& entry = (*rows)[cell / side][cell % side];
      Polynomial& total = constraint.entries[cell];
      total = rows == &larger ? entry : total - entry;
    }
  }
  check_shape(constraint);
  return constraint;
}

}  // namespace

ExpressionReader::ExpressionReader(std::string_view text, const std::vector<Variable>& variables)
    : tokens_(tokenise(text)) {
  for (int number = 0; const Variable& variable : variables) {
    define(variable.name, Polynomial::variable(number++));
  }
}

const Token& ExpressionReader::take() { return tokens_[next().kind == Kind::end ? at_ : at_++]; }

bool ExpressionReader::accept(std::string_view text) {
  const bool found = next().kind == Kind::name ? is_word(next().text, text) : next().text == text;
  if (found) take();
  return found;
}

void ExpressionReader::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("'{}'", text));
}

void ExpressionReader::expected(std::string_view wanted) const {
  const std::string found =
      next().text.empty() ? "the end of the line" : fmt::format("'{}'", next().text);
  reject_at(next(), fmt::format("expected {}, but found {}", wanted, found));
}

void ExpressionReader::skip_line_end() {
  if (next().kind == Kind::line_end) take();
}

const Token& ExpressionReader::new_name() {
  if (next().kind != Kind::name || !is_name(next().text)) expected("a name");
  if (names_.contains(next().text)) {
    reject_at(next(), fmt::format("'{}' is already declared", next().text));
  }
  return take();
}

bool ExpressionReader::continues_with(std::initializer_list<std::string_view> symbols, bool wraps) {
  const std::size_t ahead = wraps && next().kind == Kind::line_end ? at_ + 1 : at_;
  if (std::ranges::find(symbols, tokens_[ahead].text) == symbols.end()) return false;
  at_ = ahead;
  return true;
}

void ExpressionReader::spend(const Token& token, double work) {
  spent_ += work;
  const double most = most_expansion_work + (expansion_work_per_token * tokens_.size());
  if (spent_ <= most) return;
  reject_at(token, fmt::format("this is too large to expand: it takes about {:.2g} products of "
                               "terms, and the most is {:.2g}",
                               spent_, most));
}

Polynomial ExpressionReader::multiply(const Token& token, const Polynomial& left,
                                      const Polynomial& right) {
  spend(token, product_work(left, right));
  return located(token, [&] { return token.text == "/" ? left / right : left * right; });
}

Polynomial ExpressionReader::polynomial(bool wraps) {
  std::vector<Polynomial> parts{product()};
  while (continues_with({"+", "-"}, wraps)) parts.push_back(product());
  spend(next(), sum_work(parts));
  return sum(parts);
}

Polynomial ExpressionReader::product() {
  // Most factors are plain variables, which are gathered without any arithmetic.
  Polynomial value = power();
  Monomial gathered;
  const Token& start = next();
  while (continues_with({"*", "/"}, true)) {
    const Token& operation = take();
    const Polynomial factor = power();
    const auto& terms = factor.terms();
    if (operation.text == "*" && terms.size() == 1 && terms[0].coefficient == 1 &&
        gathered.size() <= most_degree) {
      gathered = times(gathered, terms[0].monomial);
      continue;
    }
    value = multiply(operation, value, factor);
  }
  if (!gathered.empty()) {
    spend(start, sum_work({value}));
    value = located(start, [&] { return value * polynomial_of(1, gathered); });
  }
  if (next().kind == Kind::name || next().kind == Kind::number || next().text == "(") {
    if (!is_word(next().text, "subject")) expected("an operator (a product is written 2*x*y)");
  }
  return value;
}

Polynomial ExpressionReader::power() {
  bool negative = false;
  while (continues_with({"+", "-"}, true)) negative = negative != (take().text == "-");
  skip_line_end();
  Polynomial value = operand();
  if (accept("^")) {
    const Token& place = next();
    if (place.text == "-") reject_at(place, "a power cannot be negative");
    const Polynomial exponent = operand();
    const mpq_class count = coefficient_of(exponent);
    if (exponent.degree() != 0 || count.get_den() != 1)
      reject_at(place, "a power must be a whole number");
    const int times = abs(count) > most_degree ? -1 : static_cast<int>(count.get_d());
    located(place, [&] { check_power(value, times); });
    spend(place, power_work(value, times));
    value = located(place, [&] { return pow(value, times); });
    if (next().text == "^") reject_at(next(), "a power of a power needs brackets");
  }
  return negative ? -value : value;
}

Polynomial ExpressionReader::operand() {
  const Token& token = next();
  if (token.kind == Kind::number) return located(take(), [&] { return Rational(token.text); });
  if (token.kind == Kind::name) {
    if (const auto found = names_.find(token.text); found != names_.end()) {
      take();
      return found->second;
    }
    if (is_name(token.text)) reject_at(token, fmt::format("'{}' is not declared", token.text));
  }
  if (!accept("(")) expected("a number, a variable or '('");
  if (++depth_ > most_nesting) reject_at(token, "brackets are nested too deeply");
  Polynomial value = polynomial(true);
  --depth_;
  if (!accept(")")) {
    if (next().text.empty() || next().line > token.line) reject_at(token, "this '(' is not closed");
    expected("')'");
  }
  return value;
}

std::vector<Polynomial> ExpressionReader::list(std::string_view open, std::string_view close) {
  expect(open);
  std::vector<Polynomial> entries{polynomial(true)};
  while (accept(",")) entries.push_back(polynomial(true));
  expect(close);
  return entries;
}

Rows ExpressionReader::matrix(bool wraps) {
  const Token& start = next();
  Rows rows;
  if (accept("outer")) {
    const std::vector<Polynomial> entries = list("(", ")");
    for (const Polynomial& left : entries) {
      auto& row = rows.emplace_back();
      for (const Polynomial& right : entries) row.push_back(multiply(start, left, right));
    }
    return rows;
  }
  if (!accept("[")) return {{polynomial(wraps)}};
  if (next().text != "[") expected("a row in brackets, as in [[1, x], [x, y]]");
  while (rows.empty() || accept(",")) {
    const Token& row = next();
    rows.push_back(list("[", "]"));
    if (rows.back().size() != rows.front().size()) reject_at(row, "the rows differ in length");
  }
  expect("]");
  return rows;
}

std::vector<Constraint> ExpressionReader::relations() {
  std::vector<Constraint> constraints;
  Rows left = matrix(true);
  while (continues_with({"<=", ">=", "="}, true)) {
    const Token& relation = take();
    skip_line_end();
    Rows right = matrix(false);
    constraints.push_back(located(relation, [&] {
      if (relation.text == "<=") return difference(right, left, Relation::nonnegative);
      return difference(left, right, relation.text == "=" ? Relation::zero : Relation::nonnegative);
    }));
    left = std::move(right);
  }
  if (constraints.empty()) expected("<=, >= or =");
  return constraints;
}

}  // namespace planted
