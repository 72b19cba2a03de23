#include <gtest/gtest.h>

#include <Eigen/Eigenvalues>
#include <cmath>

#include "planted/score.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

struct Prediction {
  Index side;
  int order;
  Index t;
  /// Strengths for success rates of 0.5 and 0.9, at k = 6, from integrating the two phases' laws.
  std::array<double, 2> last;
  std::array<double, 2> symmetric;
};

void PrintTo(const Prediction& row, std::ostream* out) {
  *out << "Side" << row.side << "T" << row.t;
}

class Rates : public ::testing::TestWithParam<Prediction> {};

double success_rate(const Prediction& row, double strength, Contraction contraction, int trials) {
  int successes = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto seed = static_cast<std::uint64_t>(trial + (strength * 1e5));
    const auto simulated = simulate_tensor(
        {.shape = Shape(row.order, row.side), .k = {6}, .strengths = {strength}, .seed = seed});
    const RecoverOptions options{.k = {6},
                                 .method = Method::brute_force,
                                 .components = 1,
                                 .sign = Sign::positive,
                                 .sigma = 1,
                                 .seed = seed,
                                 .t = {row.t},
                                 .contraction = contraction};
    successes += score(recover(simulated.tensor.view, options), simulated.truth).exact ? 1 : 0;
  }
  return static_cast<double>(successes) / trials;
}

TEST_P(Rates, AlgorithmTwoMatchesThePredictor) {
  constexpr int trials = 1000;
  // The predictor treats candidates as independent, which at t > 1 costs it up to 0.03.
  const double bias = GetParam().t == 1 ? 0 : 0.03;
  for (const int column : {0, 1}) {
    const double rate = column == 0 ? 0.5 : 0.9;
    const double slack =
        (3.3 * std::sqrt(rate * (1 - rate) / trials)) + (column == 0 ? bias : bias / 2);
    EXPECT_NEAR(success_rate(GetParam(), GetParam().last[column], Contraction::last, trials), rate,
                slack);
    EXPECT_NEAR(
        success_rate(GetParam(), GetParam().symmetric[column], Contraction::symmetric, trials),
        rate, slack);
  }
}

INSTANTIATE_TEST_SUITE_P(Statistical, Rates,
                         ::testing::Values(Prediction{100, 2, 1, {33.56, 42.32}, {24.33, 31.08}},
                                           Prediction{100, 2, 2, {23.73, 29.92}, {17.22, 21.91}},
                                           Prediction{60, 3, 1, {78.26, 100.04}, {48.11, 63.22}},
                                           Prediction{60, 3, 2, {39.12, 50.02}, {23.81, 31.03}},
                                           Prediction{40, 2, 3, {17.62, 22.83}, {12.90, 16.74}},
                                           Prediction{30, 3, 3, {24.01, 31.47}, {14.70, 19.51}}),
                         ::testing::PrintToStringParamName());

void expect_recovered(const SimulateTensorOptions& model, const std::vector<Index>& t) {
  const auto simulated = simulate_tensor(model);
  for (const bool split : {true, false}) {
    const RecoverResult result =
        recover(simulated.tensor.view, {.k = model.k,
                                        .method = Method::brute_force,
                                        .components = static_cast<int>(model.strengths.size()),
                                        .t = t,
                                        .split = split});
    const Score scored = score(result, simulated.truth);
    ASSERT_TRUE(scored.exact) << "order " << model.shape.size();
    for (std::size_t spike = 0; spike < scored.spikes.size(); ++spike) {
      const Component& found = result.components.at(scored.spikes[spike].component.value());
      const Spike& planted = simulated.truth.components[spike];
      EXPECT_GT(scored.spikes[spike].correlation, 0.99);
      EXPECT_NEAR(found.strength, planted.strength, 4.5);
      // The signs must rebuild the planted tensor, not its negative.
      Array rebuilt = Array::zeros(model.shape);
      rebuilt.add(found);
      EXPECT_NEAR(rebuilt.value(planted.modes), planted.strength, 5);
      EXPECT_EQ(found.search.value().value > 0, found.strength > 0);
    }
  }
}

TEST(BruteForce, RecoversEveryOrderSignAndFlatness) {
  for (const int order : {2, 3, 4, 5, 6}) {
    for (const double strength : {900.0, -900.0}) {
      for (const Index t : {1, 2, 3}) {
        expect_recovered({.shape = Shape(order, 8),
                          .k = {3},
                          .strengths = {strength},
                          .flatness = 1.5,
                          .seed = static_cast<std::uint64_t>(order + t)},
                         {t});
      }
    }
  }
}

TEST(BruteForce, RecoversSeveralSpikesOfMixedSignAndUnequalStrength) {
  expect_recovered({.shape = {60, 60}, .k = {5}, .strengths = {500, -50, 60}}, {2});
  expect_recovered({.shape = {30, 30, 30}, .k = {5}, .strengths = {80, -800, 90}}, {2});
  expect_recovered(
      {.shape = {30, 30, 30}, .k = {5}, .strengths = {90, 80}, .symmetric_noise = true}, {3});
}

TEST(BruteForce, RecoversTheGeneralModelWithItsOwnSizesPerMode) {
  expect_recovered({.shape = {40, 25, 12}, .k = {6, 4, 3}, .strengths = {150, -120}}, {1});
  expect_recovered({.shape = {40, 25, 12}, .k = {6, 4, 3}, .strengths = {120}, .flatness = 1.5},
                   {3, 2, 1});
  expect_recovered({.shape = {9, 8, 7, 6}, .k = {3, 2, 3, 2}, .strengths = {90}}, {2, 1, 2, 2});
}

TEST(BruteForce, WeightsOfAMatrixAreItsBlocksLeadingEigenvector) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Array array = Array::gaussian({30, 30}, seed);
    const Component found =
        recover(array.view(),
                {.k = {6}, .method = Method::brute_force, .components = 1, .sign = Sign::positive})
            .components.at(0);
    const Factor& factor = found.modes[0];
    const Eigen::MatrixXd block = Eigen::Map<const Eigen::MatrixXd>(array.entries.data(), 30, 30)(
        factor.support, factor.support);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver((block + block.transpose()) / 2);
    EXPECT_NEAR(found.strength, solver.eigenvalues()[5], 1e-8);
    EXPECT_NEAR(std::abs(solver.eigenvectors().col(5).dot(
                    Eigen::Map<const Eigen::VectorXd>(factor.weights.data(), 6))),
                1, 1e-7);
  }
}

TEST(Weights, ADenseMatrixGivesItsExtremeEigenvalueOfEitherSign) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Array array = Array::gaussian({13, 13}, seed);
    const Eigen::Map<const Eigen::MatrixXd> matrix(array.entries.data(), 13, 13);
    const auto eigenvalues = [&] {
      return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>((matrix + matrix.transpose()) / 2)
          .eigenvalues()
          .eval();
    };
    EXPECT_NEAR(
        std::abs(recover(array.view(), {.k = {13}, .components = 1}).components.at(0).strength),
        eigenvalues().cwiseAbs().maxCoeff(), 1e-8);
    // An offset adds one far larger eigenvalue of the other sign.
    for (double& entry : array.entries) entry += 100;
    for (const Method method : {Method::beam, Method::brute_force}) {
      const auto result = recover(
          array.view(),
          {.k = {13}, .method = method, .components = 1, .sign = Sign::negative, .sigma = 1});
      EXPECT_NEAR(result.components.at(0).strength, eigenvalues()[0], 1e-6);
    }
  }
}

TEST(BruteForce, SymmetricDataAlwaysUsesTheSymmetricContraction) {
  for (const bool symmetric_noise : {false, true}) {
    const auto simulated =
        simulate_tensor({.shape = {20, 20, 20}, .k = {3}, .symmetric_noise = symmetric_noise});
    const auto result = recover(simulated.tensor.view, {.k = {3},
                                                        .method = Method::brute_force,
                                                        .components = 1,
                                                        .contraction = Contraction::last});
    EXPECT_EQ(result.settings.contraction,
              symmetric_noise ? Contraction::symmetric : Contraction::last);
  }
}

TEST(BruteForce, AHopelessSearchGivesItsEstimateAndThenItsBestSoFar) {
  for (const std::vector<Index>& k : {std::vector<Index>{12}, {12, 12, 12}}) {
    const auto simulated = simulate_tensor({.shape = {70, 70, 70}, .k = k, .strengths = {25}});
    double estimate = 0;
    const auto cancel_on_estimate = [&](const Progress& progress) {
      if (progress.stage == exact_search_stage) estimate = progress.seconds_left.value_or(0);
      return estimate == 0;
    };
    const auto result =
        recover(simulated.tensor.view, {.k = k,
                                        .method = Method::brute_force,
                                        .components = 1,
                                        .t = k,
                                        .split = false,
                                        .control = {.on_progress = cancel_on_estimate}});
    EXPECT_GT(estimate, 3600);
    EXPECT_EQ(result.status, Status::cancelled);
    EXPECT_FALSE(result.components.at(0).search.value().exact);
    EXPECT_TRUE(score(result, simulated.truth).exact);
  }
}

TEST(BruteForce, CountsItsCandidates) {
  const Array array = Array::gaussian({10, 10, 10}, 1);
  const auto result =
      recover(array.view(), {.k = {4}, .method = Method::brute_force, .components = 1, .t = {3}});
  EXPECT_NEAR(result.components.at(0).search.value().log10_candidates, std::log10(120 * 4), 1e-12);
}

}  // namespace
}  // namespace planted::testing
