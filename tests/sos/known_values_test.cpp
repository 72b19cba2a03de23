#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "support/problems.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;

struct Known {
  std::string name;
  int degree;
  double value;
  double precision = 1e-6;  ///< Of the published digits.
};

class KnownValue : public ::testing::TestWithParam<Known> {};

TEST_P(KnownValue, IsProved) {
  const Known& known = GetParam();
  const SosResult result = solve_example("problems/" + known.name, known.degree);
  ASSERT_EQ(result.outcome, Outcome::proven_bound);
  EXPECT_NEAR(*result.bound, known.value, known.precision);
}

INSTANTIATE_TEST_SUITE_P(
    Examples, KnownValue,
    ::testing::ValuesIn(std::vector<Known>{{"motzkin_disc", 6, 0},
                                           {"motzkin_form", 6, -0.004596},
                                           {"motzkin_form", 8, 0},
                                           {"robinson", 6, -1.0 / 48},
                                           {"robinson", 8, 0},
                                           {"choi_lam_quartic", 4, -0.034188},
                                           {"choi_lam_quartic", 6, 0},
                                           {"choi_lam_sextic", 6, -0.012892},
                                           {"choi_lam_sextic", 8, 0},
                                           {"horn", 4, -0.105573},
                                           {"horn", 6, 0},
                                           {"goldstein_price", 8, 3, 1e-5},
                                           {"camel", 6, -1.0316285},
                                           {"symmetric_quartic", 4, -2.112914},
                                           {"three_minimizers", 2, -3},
                                           {"three_minimizers", 4, -2},
                                           {"nonconvex_constraint", 2, -6},
                                           {"nonconvex_constraint", 4, -5.6923, 5e-5},
                                           {"nonconvex_constraint", 6, -4.068, 5e-4},
                                           {"nonconvex_constraint", 8, -4},
                                           {"two_quartics", 4, -7},
                                           {"two_quartics", 6, -6.6667, 5e-5},
                                           {"two_quartics", 8, -5.508013},
                                           {"max_cut_cycle", 2, 4.522542},
                                           {"max_cut_cycle", 4, 4},
                                           {"max_cut_petersen", 2, 12.5},
                                           {"max_cut_petersen", 4, 12},
                                           {"max_cut_complete", 2, 6.25},
                                           {"max_cut_complete", 4, 6.25},
                                           {"max_cut_complete", 6, 6},
                                           {"stable_set", 2, std::sqrt(5)},
                                           {"stable_set", 4, 2},
                                           {"scheiderer", 4, 0},
                                           {"matrix_inequality", 2, -4},
                                           {"least_norm", 4, std::sqrt(2)}}),
    [](const auto& each) { return fmt::format("{}_{}", each.param.name, each.param.degree); });

TEST(KnownProblems, MotzkinHasNoFiniteBoundInAnyCoordinates) {
  for (const int degree : {6, 8}) {
    const SosResult result = solve_example("problems/motzkin", degree);
    EXPECT_EQ(result.outcome, Outcome::no_certificate);
    EXPECT_FALSE(result.estimate);
  }
  EXPECT_EQ(solve("variables a b\nlet x = a + b\nlet y = a - 2*b\nminimize x^4*y^2 + x^2*y^4 - "
                  "3*x^2*y^2 + 1")
                .outcome,
            Outcome::no_certificate);
}

TEST(KnownProblems, MotzkinTimesTheSquaredRadiusIsASumOfSquares) {
  const SosResult result = solve(
      "variables x y z\nminimize (x^4*y^2 + x^2*y^4 - 3*x^2*y^2*z^2 + z^6)*(x^2 + y^2 + z^2)");
  EXPECT_EQ(result.bound, 0);
}

TEST(KnownProblems, ScheiderersFormHasAValueButNoRationalProof) {
  const SosResult result = solve(
      "variables x y z\nminimize x^4 + x*y^3 + y^4 - 3*x^2*y*z - 4*x*y^2*z + 2*x^2*z^2 + x*z^3 + "
      "y*z^3 + z^4");
  EXPECT_EQ(result.outcome, Outcome::numerical_only);
  EXPECT_NEAR(result.estimate.value(), 0, 1e-6);
  EXPECT_TRUE(result.minimizers.empty());
}

TEST(KnownProblems, KnapsackHasAPseudoexpectationUntilDegreeSix) {
  for (const int degree : {2, 4}) {
    const SosResult result = solve_example("problems/knapsack", degree);
    EXPECT_EQ(result.outcome, Outcome::no_certificate);
    EXPECT_TRUE(result.minimizers.empty());
    // Grigoriev's moments, which the equalities and the symmetry determine.
    const auto moment = [&](std::string_view text) {
      return result.pseudoexpectation.value()(parse_polynomial(text, result.problem.variables));
    };
    EXPECT_NEAR(moment("a*b"), -1.0 / 4, 1e-6);
    if (degree == 4) {
      EXPECT_NEAR(moment("a*b*c*d"), 3.0 / 8, 1e-6);
    }
  }
  EXPECT_EQ(solve_example("problems/knapsack", 6).outcome, Outcome::proven_infeasible);
  EXPECT_EQ(solve_example("problems/no_solution", 2).outcome, Outcome::proven_infeasible);
}

auto is_at(double x, double y) {
  return ::testing::Field(&Point::coordinates,
                          ElementsAre(DoubleNear(x, 1e-4), DoubleNear(y, 1e-4)));
}

TEST(KnownProblems, EveryMinimizerIsFound) {
  EXPECT_THAT(solve_example("problems/three_minimizers", 4).minimizers,
              ElementsAre(is_at(1, 2), is_at(2, 2), is_at(2, 3)));
  EXPECT_THAT(solve_example("problems/goldstein_price").minimizers, ElementsAre(is_at(0, -1)));
  EXPECT_THAT(solve_example("problems/camel").minimizers,
              ElementsAre(is_at(-0.0898, 0.7126), is_at(0.0898, -0.7126)));
  EXPECT_THAT(solve_example("problems/motzkin_disc").minimizers,
              ElementsAre(is_at(-1, -1), is_at(-1, 1), is_at(1, -1), is_at(1, 1)));
  EXPECT_THAT(solve_example("problems/matrix_inequality").minimizers,
              ElementsAre(is_at(0, -2), is_at(0, 2)));
  EXPECT_EQ(solve_example("problems/stable_set", 4).minimizers.size(), 5);
}

TEST(KnownProblems, APointThatMissesTheBoundIsNoMinimizer) {
  const SosResult result = solve_example("problems/three_minimizers", 2);
  EXPECT_TRUE(result.minimizers.empty());
  EXPECT_NEAR(result.best_point.value().value, -2, 1e-7);
}

TEST(Hopkins, EveryStepIsProvedExactly) {
  for (const char* step :
       {"gaussian_moments", "triangle", "cauchy_schwarz", "hoelder", "nearby_mean"}) {
    EXPECT_EQ(solve_example(fmt::format("hopkins/{}", step)).bound, 0) << step;
  }
}

TEST(Hopkins, TheTriangleInequalitysConstantIsTheLeast) {
  for (const int t : {2, 4, 6, 8}) {
    const auto claim = [&](double factor) {
      return solve(fmt::format("variables a b\nprove (a - b)^{0} <= {1}*2^{2}*(a^{0} + b^{0})", t,
                               factor, t - 1));
    };
    EXPECT_EQ(claim(1).bound, 0);
    const SosResult false_claim = claim(0.999);
    EXPECT_EQ(false_claim.outcome, Outcome::no_certificate);
    const auto& point = false_claim.best_point.value().coordinates;
    EXPECT_GT(std::pow(point[0] - point[1], t),
              0.999 * std::pow(2, t - 1) * (std::pow(point[0], t) + std::pow(point[1], t)));
  }
}

TEST(Hopkins, TheGaussianMomentsConstantIsTheLeast) {
  // E <Y, u>^t for Y in the plane, term by term from E Y^k = (k - 1)!!.
  const auto moment = [](int power) {
    double product = power % 2 == 0 ? 1 : 0;
    for (int factor = power - 1; factor > 1; factor -= 2) product *= factor;
    return product;
  };
  for (const int t : {2, 4, 6, 8}) {
    std::string left = "0";
    double ways = 1;
    for (int k = 0; k <= t; ways = ways * (t - k) / (k + 1), ++k)
      left += fmt::format(" + {}*a^{}*b^{}", ways * moment(k) * moment(t - k), k, t - k);
    const auto claim = [&](double constant) {
      return solve(
          fmt::format("variables a b\nprove {} <= {}*(a^2 + b^2)^{}", left, constant, t / 2));
    };
    EXPECT_EQ(claim(moment(t)).bound, 0);
    EXPECT_EQ(claim(moment(t) - 0.01).outcome, Outcome::no_certificate);
  }
}

TEST(Hopkins, ANearbyMeanNeedsTheMomentBound) {
  std::string text = contents(example("hopkins/nearby_mean.txt"));
  text.replace(text.rfind("<= 1"), 4, "<= 99");
  const SosResult result = solve(text);
  EXPECT_EQ(result.outcome, Outcome::no_certificate);
  EXPECT_LT(result.best_point.value().value, 0);
}

}  // namespace
}  // namespace planted::testing
