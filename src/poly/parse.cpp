#include <algorithm>
#include <iterator>

#include "poly/expressions.hpp"

namespace planted {
namespace {

using Kind = Token::Kind;

Objective read_claim(ExpressionReader& reader) {
  const Token& start = reader.next();
  const std::vector<Constraint> claims = reader.relations();
  if (claims.size() > 1 || claims[0].relation == Relation::zero || claims[0].side() > 1) {
    reject_at(start, "a claim is one inequality between polynomials, such as p >= q");
  }
  return {Goal::prove, claims[0].entries};
}

void expect_end(ExpressionReader& reader) {
  reader.skip_line_end();
  if (reader.next().kind != Kind::end) reader.expected("the end");
}

class ProblemReader {
 public:
  explicit ProblemReader(std::string_view text) : reader_(text) {}

  Problem read() {
    while (reader_.next().kind != Kind::end) {
      statement();
      end_statement();
    }
    if (problem_.variables.empty()) reader_.expected("a declaration such as 'variables x y'");
    return std::move(problem_);
  }

 private:
  void end_statement() {
    if (is_word(reader_.next().text, "subject")) return;
    if (!reader_.next().text.empty() && !(constrained_ && reader_.next().text == ","))
      reader_.expected("the end of the line");
    reader_.take();
    reader_.skip_line_end();
  }

  /// Takes the keyword, with the colon or line end that may follow it.
  bool heading(std::string_view keyword) {
    if (!reader_.accept(keyword)) return false;
    reader_.accept(":");
    reader_.skip_line_end();
    return true;
  }

  void statement() {
    const Token& start = reader_.next();
    if (heading("variables")) return declare(Domain::real);
    if (heading("binary")) return declare(Domain::binary);
    if (heading("spin")) return declare(Domain::spin);
    if (heading("let")) return define();
    if (heading("minimize") || heading("minimise")) return aim(start, least());
    if (heading("maximize") || heading("maximise")) {
      return aim(start, {Goal::maximize, {reader_.polynomial(true)}});
    }
    if (heading("prove")) return aim(start, read_claim(reader_));
    if (reader_.accept("subject")) {
      if (!heading("to")) reader_.expected("'to'");
      constrained_ = true;
      if (reader_.next().kind != Kind::end) statement_after_heading();
      return;
    }
    if (!constrained_) {
      reader_.expected("variables, binary, spin, let, minimize, maximize, prove or subject to");
    }
    std::ranges::move(reader_.relations(), std::back_inserter(problem_.constraints));
  }

  void statement_after_heading() {
    if (is_word(reader_.next().text, "subject")) reader_.expected("a constraint");
    statement();
  }

  void declare(Domain domain) {
    for (bool more = true; more; more = reader_.accept(",") || !reader_.next().text.empty()) {
      reader_.skip_line_end();
      const Token& name = reader_.new_name();
      reader_.define(name.text, located(name, [&] {
                       return problem_.add_variable(std::string(name.text), domain);
                     }));
    }
  }

  void define() {
    const Token& name = reader_.new_name();
    reader_.expect("=");
    reader_.define(name.text, reader_.polynomial(!constrained_));
  }

  Objective least() {
    if (!reader_.accept("frobenius")) return {Goal::minimize, {reader_.polynomial(true)}};
    Objective objective{Goal::minimize_norm};
    reader_.expect("(");
    while (objective.polynomials.empty() || reader_.accept(",")) {
      for (const auto& row : reader_.matrix(true)) {
        std::ranges::copy(row, std::back_inserter(objective.polynomials));
      }
    }
    reader_.expect(")");
    return objective;
  }

  void aim(const Token& start, Objective objective) {
    if (problem_.objective.goal != Goal::feasibility) {
      reject_at(start, "a problem has only one objective or claim");
    }
    problem_.objective = std::move(objective);
    constrained_ = false;
  }

  ExpressionReader reader_;
  Problem problem_;
  bool constrained_ = false;
};

}  // namespace

Problem parse_problem(std::string_view text) { return ProblemReader(text).read(); }

Polynomial parse_polynomial(std::string_view text, const std::vector<Variable>& variables) {
  ExpressionReader reader(text, variables);
  Polynomial polynomial = reader.polynomial(true);
  expect_end(reader);
  return polynomial;
}

Objective parse_claim(std::string_view text, const std::vector<Variable>& variables) {
  ExpressionReader reader(text, variables);
  Objective claim = read_claim(reader);
  expect_end(reader);
  return claim;
}

}  // namespace planted
