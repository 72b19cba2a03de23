#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "support/arrays.hpp"
#include "support/problems.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

double moment(const SosResult& result, std::string_view text) {
  return result.pseudoexpectation.value()(parse_polynomial(text, result.problem.variables));
}

/// The term for each pair of neighbours, which it names {0} and {1}.
std::string chain(int count, const std::string& term) {
  std::string text = fmt::format("variables{}minimize 0", numbered_names(count));
  for (int at = 0; at + 1 < count; ++at) {
    text +=
        " + " + fmt::format(fmt::runtime(term), fmt::format("x{}", at), fmt::format("x{}", at + 1));
  }
  return text;
}

TEST(Modelling, BadScalesAndPlacesAreMended) {
  const std::vector<std::pair<std::string, double>> cases{
      {"minimize (x - 1000)^4 + (y + 2000)^2 + (x - y - 3000)^2 + 7", 7},
      {"minimize (x - 1000000)^2 + (y - 0.000002)^2 + 1", 1},
      {"minimize 1e-12*(x^4 + y^4 - 3*x*y)", -1.125e-12},
      {"minimize 1e30*(x^4 + y^4 - 3*x*y)", -1.125e30},
      {"minimize (x/1e6)^4 + (1e5*y)^4 - 3*(x/1e6)*(1e5*y)", -1.125},
      {"minimize x^4 + y^4 - 3*x*y subject to -1e6 <= x <= 1e6, -1e6 <= y <= 1e6", -1.125},
      {"maximize x*y subject to 1000 <= x <= 1001, 0.1 <= y <= 0.7", 700.7},
      {"maximize x*y*(1 - x - y) subject to x >= 0, y >= 0, x + y <= 1", 1.0 / 27},
      {"variables z\nmaximize x*y*z subject to x + y + z = 1, x >= 0, y >= 0, z >= 0", 1.0 / 27},
      {"minimize x*y subject to x = 2, y = 3", 6},
      {"maximize 3*x + 2*y subject to x + y <= 4, x + 3*y <= 6, x >= 0, y >= 0", 12},
      {"minimize 5", 5}};
  for (const auto& [text, optimum] : cases) {
    SCOPED_TRACE(text);
    const SosResult result = solve("variables x y\n" + text);
    EXPECT_NEAR(result.bound.value() / optimum, 1, 1e-6);
    EXPECT_FALSE(result.minimizers.empty());
  }
}

TEST(Modelling, NoPointPassesForFeasibleByAWideScaleOrAFlatConstraint) {
  const SosResult wide =
      solve("variables x y\nminimize x + y subject to x*y >= 1, 0 <= x <= 1e5, 0 <= y <= 1e5");
  EXPECT_TRUE(wide.minimizers.empty());
  EXPECT_GE(wide.best_point.value_or(Point{{}, 2}).value, 2 - 1e-6);
  for (const char* claim :
       {"x >= 1 subject to x^6 >= 1, 0 <= x <= 100", "x >= 0 subject to x^3 >= 0"}) {
    EXPECT_FALSE(solve(fmt::format("variables x\nprove {}", claim)).best_point) << claim;
  }
  EXPECT_EQ(solve("variables x y\nsubject to x*y = 1, x*y = 2, -1e5 <= x <= 1e5, -1e5 <= y <= 1e5")
                .outcome,
            Outcome::proven_infeasible);
}

TEST(Modelling, NormsAreBoundedOnUnboundedDomains) {
  const std::vector<std::pair<std::string, double>> cases{
      {"(x - 3)", 0},
      {"(x, y) subject to x + y >= 2", 2},
      {"(x, y) subject to x + y = 2", 2},
      {"(x - 1, y - 2, x + y)", 3},
      {"([[1, x], [x, y]]) subject to x + 2*y = 3", 3},
      {"(x^2 + 1, x, y)", 1}};
  for (const auto& [rest, square] : cases) {
    for (const int degree : {2, 4}) {
      const SosResult result =
          solve("variables x y\nminimize frobenius" + rest, {.degree = degree});
      EXPECT_NEAR(result.bound.value(), std::sqrt(square), 1e-5) << rest;
      EXPECT_NEAR(result.estimate.value(), std::sqrt(square), 1e-5) << rest;
    }
  }
}

TEST(Modelling, UnboundedProblemsHaveNoCertificate) {
  for (const char* objective : {"x", "x^3 + y^2", "x^2 + y^2 - 3*x*y", "x^2*y^2 - x"}) {
    EXPECT_EQ(solve(fmt::format("variables x y\nminimize {}", objective)).outcome,
              Outcome::no_certificate)
        << objective;
  }
}

TEST(Modelling, ContradictionsAreRefutedWhateverTheObjective) {
  for (const char* text :
       {"minimize x subject to x^2 + y^2 <= 1, x + y >= 3",
        "minimize x^2 subject to x >= 1, x <= 0", "subject to 1 <= 0",
        "maximize x subject to y = 1, y = 2", "subject to [[x, 1], [1, -x]] >= 0"}) {
    EXPECT_EQ(solve(fmt::format("variables x y\n{}", text)).outcome, Outcome::proven_infeasible)
        << text;
  }
  std::string squares;
  std::string plain;
  for (int at = 0; at < 12; ++at) {
    squares += fmt::format(" + x{}^2", at);
    plain += fmt::format(" + x{}", at);
  }
  const SosResult large =
      solve(fmt::format("variables{}minimize x0*x1 + x2^4 subject to {} <= 1, {} >= 4",
                        numbered_names(12), squares, plain));
  EXPECT_EQ(large.outcome, Outcome::proven_infeasible);
}

TEST(Modelling, DomainsMayBeWrittenAsConstraints) {
  const std::string rest = "\nminimize a*b + b*c - a*c*s + s - 2*b";
  const SosResult declared = solve("binary a b c\nspin s" + rest);
  const SosResult written =
      solve("variables a b c s" + rest + "\nsubject to a^2 = a, b = b^2, 2*c*(c - 1) = 0, s^2 = 1");
  EXPECT_EQ(written.size.moments, declared.size.moments);
  EXPECT_EQ(written.bound, -3);
  EXPECT_EQ(declared.bound, -3);
}

TEST(Modelling, SymmetryAndTheNewtonPolytopeShrinkTheBlocks) {
  // The dense basis of degree 10 in 6 variables has 8,008 monomials.
  const SosResult sparse =
      solve("variables a b c d e f\nminimize a^4*b^4*c^4*d^4*e^2*f^2 - 2*a^2*b^2*c^2*d^2*e*f + 3");
  EXPECT_EQ(sparse.bound, 2);
  EXPECT_EQ(sparse.size.largest_block, 2);
}

TEST(Modelling, ChainsAreSolvedCliqueByClique) {
  const SosResult wells = solve(chain(200, "({0}^2 - 1)^2 + ({1}^2 - 1)^2 + ({0} - {1})^2 + 1"));
  EXPECT_EQ(wells.size.cliques, 199);
  EXPECT_NEAR(wells.bound.value(), 199, 1e-3);
  EXPECT_EQ(wells.minimizers.size(), 2);
  EXPECT_NEAR(moment(wells, "x0*x199"), 1, 1e-4);

  // No Gram matrix of Rosenbrock's function is positive definite.
  const SosResult valley = solve(chain(60, "100*({1} - {0}^2)^2 + (1 - {0})^2"));
  EXPECT_NEAR(valley.bound.value(), 0, 1e-5);
  EXPECT_THAT(valley.minimizers.at(0).coordinates, ::testing::Each(::testing::DoubleNear(1, 1e-3)));
}

TEST(Modelling, ClaimsMayUseProductsOfConstraints) {
  EXPECT_EQ(solve("variables x y\nprove x*y >= 0 subject to x >= 0, y >= 0").bound, 0);
}

TEST(Modelling, BadOptionsAndHugeRelaxationsAreRefused) {
  const auto refusal = [](const std::string& text, const SosOptions& options) {
    return rejection([&] { (void)sos(parse_problem(text), options); });
  };
  EXPECT_THAT(refusal("variables x\nminimize x^4", {.degree = 2}), HasSubstr("needs at least 4"));
  EXPECT_THAT(refusal("variables x\nminimize x^2", {.degree = 3}), HasSubstr("must be even"));
  EXPECT_THAT(refusal("variables x\nminimize x^2", {.tolerance = 0}), HasSubstr("tolerance is 0"));
  std::string linear = "minimize 0";
  for (int at = 0; at < 100; ++at) linear += fmt::format(" + x{}", at);
  const std::string spins = "spin" + numbered_names(100) + linear;
  EXPECT_THAT(refusal(spins, {.degree = 6, .sparsity = Sparsity::dense}), HasSubstr("side 166751"));
  EXPECT_THAT(refusal(spins, {.degree = 20, .sparsity = Sparsity::dense}),
              HasSubstr("side 1.94e+13"));
}

TEST(Pseudoexpectation, ObeysTheConstraintsAndIsPositiveOnSquares) {
  // At degree 4 this relaxation is not tight, so no distribution has these moments.
  const SosResult result = solve_example("problems/nonconvex_constraint", 4);
  EXPECT_NEAR(moment(result, "1"), 1, 1e-9);
  EXPECT_NEAR(moment(result, "-2*x + y - z"), -74.0 / 13, 1e-4);
  for (const char* positive :
       {"(x*y - z^2 + 3*x - 1)^2", "(4 - x - y - z)*(x - 2*z + 1)^2", "(2 - x)*(y - 1)^2", "z^4"}) {
    EXPECT_GT(moment(result, positive), -1e-6) << positive;
  }
  EXPECT_THAT(rejection([&] { (void)moment(result, "x^5"); }), HasSubstr("degree 5"));
}

TEST(Pseudoexpectation, OfLeastNormSpreadsOverTheAllowedSets) {
  const SosResult result = solve_example("problems/least_norm", 4);
  EXPECT_NEAR(moment(result, "a*b"), 0.5, 1e-4);
  EXPECT_NEAR(moment(result, "c^9*d"), 0.5, 1e-4);
  EXPECT_EQ(moment(result, "a*c"), 0);
}

TEST(Pseudoexpectation, OfLeastNormIsFoundBySplittingToo) {
  // Over all sets of 4 among 14, the uniform distribution has the least norm, by symmetry.
  std::string total = "0";
  std::string list = "x0";
  for (int at = 0; at < 14; ++at) total += fmt::format(" + x{}", at);
  for (int at = 1; at < 14; ++at) list += fmt::format(", x{}", at);
  const SosResult result =
      solve(fmt::format("binary{}minimize frobenius(outer({})) subject to {} = 4",
                        numbered_names(14), list, total),
            {.degree = 4});
  const double pair = 4.0 * 3 / (14 * 13);
  const double least = std::sqrt((14 * std::pow(4.0 / 14, 2)) + (14 * 13 * pair * pair));
  EXPECT_EQ(result.interior_point_steps, 0);
  EXPECT_LE(result.bound.value(), least);
  EXPECT_GE(result.bound.value(), least * (1 - 1e-5));
  EXPECT_NEAR(moment(result, "x3*x7"), pair, 1e-4);
}

TEST(Export, WritesTheMomentMatrixInSdpaFormat) {
  // Minimise y2 - 2 y1 + t, with [1 y1; y1 y2] positive semidefinite and t at least 5.
  EXPECT_THAT(to_sdpa(parse_problem("variables x\nminimize x^2 - 2*x + 5")),
              ::testing::EndsWith(
                  "\n3\n2\n2 1\n-2 1 1\n0 1 1 1 -1\n0 2 1 1 5\n1 1 1 2 1\n2 1 2 2 1\n3 2 1 1 1\n"));
}

}  // namespace
}  // namespace planted::testing
