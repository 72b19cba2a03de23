#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "planted/problem.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

std::string expanded(std::string_view text) {
  const std::vector<Variable> variables{{"x"}, {"y"}};
  return to_text(parse_polynomial(text, variables), variables);
}

TEST(Rational, ReadsDecimalsAndFractionsExactly) {
  EXPECT_EQ(Rational("0.1").text(), "1/10");
  EXPECT_EQ(Rational("-2.5e-3").text(), "-1/400");
  EXPECT_EQ(Rational("010").text(), "10/1");
  EXPECT_EQ(Rational("6/-4").text(), "-3/2");
  EXPECT_EQ(Rational("1E+25").text(), "1" + std::string(25, '0') + "/1");
  for (const char* bad : {"", "1/0", "1.2.3", "0x10", "1e", " 1", "1e99999", "nan"}) {
    EXPECT_NE(rejection([&] { (void)Rational(bad); }), "") << bad;
  }
}

TEST(Rational, RoundsToTheSideAskedFor) {
  // The double nearest to a tenth is above it.
  EXPECT_EQ(Rational("0.1").rounded(1), 0.1);
  EXPECT_EQ(Rational("0.1").rounded(-1), std::nextafter(0.1, 0));
  EXPECT_EQ(Rational("-0.1").rounded(-1), -0.1);
  EXPECT_EQ(Rational("0.75").rounded(1), Rational("0.75").rounded(-1));
  EXPECT_EQ(Rational("1e400").rounded(-1), std::numeric_limits<double>::max());
}

TEST(Polynomial, FollowsTheUsualRules) {
  EXPECT_EQ(expanded("(x - y)^3"), "x^3 - 3*x^2*y + 3*x*y^2 - y^3");
  EXPECT_EQ(expanded("0.1*x + 0.2*x - 0.3*x"), "0");
  EXPECT_EQ(expanded("-x^2"), "-x^2");
  EXPECT_EQ(expanded("1/2*x/3*y"), "1/6*x*y");
  EXPECT_EQ(expanded("x - -y*-2"), "x - 2*y");
  EXPECT_EQ(expanded("2^3*x**(1 + 1) + y^0"), "8*x^2 + 1");
}

TEST(Polynomial, OperatorsBuildWhatTheTextSays) {
  Problem problem;
  const Polynomial x = problem.add_variable("x");
  const Polynomial w = problem.add_variable("w", Domain::binary);
  problem.objective = {Goal::maximize, {pow(x - 0.5, 2) * w / 3 + Rational("0.1")}};
  problem.constraints = {{Relation::nonnegative, {9007199254740993LL - x}}};
  EXPECT_EQ(problem, parse_problem("variables x\nbinary w\nmaximize (x - 1/2)^2*w/3 + 0.1\nsubject "
                                   "to\nx <= 9007199254740993"));
  EXPECT_THAT(rejection([&] { (void)(x * std::nan("")); }), HasSubstr("finite"));
  problem.constraints.push_back({Relation::zero, {Polynomial::variable(2)}});
  EXPECT_THAT(rejection([&] { validate(problem); }), HasSubstr("beyond the 2 declared"));
}

TEST(ProblemText, MeansTheSameHoweverItIsTyped) {
  const Problem clean =
      parse_problem("variables x y\nminimize x^2 - 2*x*y\nsubject to\nx >= 0\nx <= 1\n-y >= -3\n");
  for (const char* typed :
       {"\ufeffvariables x y\r\nminimize x^2 - 2*x*y\r\nsubject to\r\n x >= 0\r\n x <= 1\r\n -y >= "
        "-3",
        "variables x y\rminimize x^2 - 2*x*y\rsubject to\rx >= 0\rx <= 1\r-y >= -3\r",
        "# notes\n\nVariables: x, y  # two\nMinimise:\n\tx**2\n  - 2 * x * y\n\nSubject To:\n0 <= "
        "x <= 1\n-y >= -3\n\n",
        "variables x\nvariables y\nlet p = x*y\nminimize x^2 -\n2*p subject to x >= 0, x <= 1; -y "
        ">= -3;",
        "variables x\u2009y\nminimize x^2 \u2212 2\u00b7x\u00d7y\nsubject to\nx \u2265 "
        "0\nx\u00a0\u2264 "
        "1\n(\n-y\n)\n>= -3",
        "variables x y\nsubject to\nx >= 0\nx <= 1\n-y >= -3\nminimize x^2 - 2*x*y"}) {
    EXPECT_EQ(parse_problem(typed), clean) << typed;
  }
}

TEST(ProblemText, ReadsBackWhatItWrites) {
  for (const char* text :
       {"variables \u03bc x_1\nbinary w\nspin s\nvariables z\nmaximize -\u03bc*w/3 + s\nsubject "
        "to\n-z = 1e-30\n[[1, z], [z, x_1]] >= outer(w, s)",
        "binary a b\nminimize frobenius(outer(a, b), a - 1)", "variables x\nprove 2*x <= x^2 + 1",
        "spin s"}) {
    const Problem problem = parse_problem(text);
    EXPECT_EQ(parse_problem(to_text(problem)), problem) << text;
  }
}

TEST(ProblemText, FaultsHaveALineAndAColumn) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "line 1, column 1: expected a declaration"},
      {"variables x\nminimize x + z", "line 2, column 14: 'z' is not declared"},
      {"variables \u03bc\nminimize \u03bc\u03bc",
       "line 2, column 10: '\u03bc\u03bc' is not declared"},
      {"variables \u03bc\nminimize \u03bc $", "line 2, column 12: unexpected character '$'"},
      {"variables x\r\n\r\nminimize 2x", "line 3, column 11: expected an operator"},
      {"variables x x", "line 1, column 13: 'x' is already declared"},
      {"variables x minimize x", "line 1, column 13: expected a name"},
      {"variables x\nminimize (x + 1\nsubject to\nx >= 0",
       "line 2, column 10: this '(' is not closed"},
      {"variables x\nminimize x + 1)", "line 2, column 15: expected the end of the line"},
      {"variables x\nminimize x +", "line 2, column 13: expected a number"},
      {"variables x\nminimize 1/x", "line 2, column 11: only a constant can divide"},
      {"variables x\nminimize x/(1 - 1)", "line 2, column 11: this divides by zero"},
      {"variables x\nminimize x^-1", "line 2, column 12: a power cannot be negative"},
      {"variables x\nminimize x^0.5", "line 2, column 12: a power must be a whole number"},
      {"variables x\nminimize x^99999999999999999999",
       "line 2, column 12: a power must be from 0 to 1000"},
      {"variables x y z w\nminimize (x + y + z + w)^1000", "too large to expand"},
      {"variables x\nminimize (9^999)^999", "line 2, column 18: this power is too large"},
      {"variables x\nsubject to\nx <= 1,5*x >= 0", "line 3, column 6: a decimal needs a point"},
      {"variables x\nminimize x\nmaximize x", "line 3, column 1: a problem has only one objective"},
      {"variables x\nx >= 0", "line 2, column 1: expected variables"},
      {"variables x\nsubject to\nx < 1", "line 3, column 3: the relations are"},
      {"variables x\nsubject to\nx + 1", "line 3, column 6: expected <=, >= or ="},
      {"variables x\nsubject to\n[[1, x], [0, 1]] >= 0",
       "line 3, column 18: the matrix must be symmetric"},
      {"variables x\nsubject to\n[[1, x], [x]] >= 0", "line 3, column 10: the rows differ"},
      {"variables x\nsubject to\n[[1, x], [x, 1]] >= 1",
       "line 3, column 18: a matrix is compared with"},
      {"variables x\nprove x = 0", "line 2, column 7: a claim is one inequality"},
      {"variables caf\xe9", "line 1, column 14: this is not UTF-8"},
      {std::string("\xff\xfev\0a\0", 6), "line 1, column 1: this is not UTF-8"},
      {"variables x\nminimize " + std::string(100000, '('), "nested too deeply"}};
  for (const auto& fault : cases) {
    EXPECT_THAT(rejection([&] { (void)parse_problem(fault.first); }), HasSubstr(fault.second));
  }
}

}  // namespace
}  // namespace planted::testing
