#include <gtest/gtest.h>

#include <cmath>

#include "spike/exact_search.hpp"
#include "spike/power.hpp"
#include "support/arrays.hpp"
#include "tensor/noise_level.hpp"

namespace planted::testing {
namespace {

double estimate(const SimulateTensorOptions& options, bool outside_truth = false) {
  const auto simulated = simulate_tensor(options);
  const Residual residual(simulated.tensor.view);
  const NoiseSample sample(residual, simulated.settings.model == Model::symmetric);
  return outside_truth ? sample.sigma(simulated.truth.components) : sample.sigma();
}

TEST(NoiseLevel, IgnoresAStrongSpikeAndSeesThroughSymmetrising) {
  for (const Shape& shape : {Shape(2, 300), Shape(3, 60), Shape(4, 24)}) {
    for (const bool symmetric_noise : {false, true}) {
      EXPECT_NEAR(estimate({.shape = shape,
                            .k = {3},
                            .strengths = {4000},
                            .sigma = 2.5,
                            .symmetric_noise = symmetric_noise}),
                  2.5, 0.08);
    }
  }
  EXPECT_NEAR(estimate({.shape = {90, 40, 30}, .k = {3}, .strengths = {4000}, .sigma = 2.5}), 2.5,
              0.08);
}

TEST(NoiseLevel, ALargeBlockInflatesItUnlessLeftOut) {
  const SimulateTensorOptions options{
      .shape = {40, 40, 40}, .k = {20, 20, 20}, .strengths = {4000}};
  // With an eighth of the entries large, the median moves to the 4/7 quantile of the rest.
  EXPECT_NEAR(estimate(options), 0.7916 / 0.6745, 0.04);
  EXPECT_NEAR(estimate(options, true), 1, 0.04);
}

struct Moments {
  double correlation;
  double first_deviation;
  double second_deviation;
};

/// Of the noise that the two copies show to a sparse vector, over many independent arrays.
Moments copy_moments(const SimulateTensorOptions& model, const std::vector<Factor>& probe,
                     double split_sigma, bool average_modes) {
  constexpr int trials = 400;
  const int order = static_cast<int>(model.shape.size());
  const auto indices = indices_below(model.shape.back());
  double product = 0;
  std::array<double, 2> squares{};
  SimulateTensorOptions options = model;
  for (options.seed = 0; options.seed < trials; ++options.seed) {
    const auto simulated = simulate_tensor(options);
    const Residual residual(simulated.tensor.view);
    // The same seed as the data, as a user who gives none has.
    const Split split(model.shape, probe.size() == 1, order - 1, split_sigma, options.seed);
    const auto seen = [&](int side) {
      const auto contract = [&](int mode) {
        return Copy{&residual, &split, side}.contract(probe, mode, indices);
      };
      return average_modes ? mean_over_modes(order, contract) : contract(order - 1);
    };
    const auto first = seen(1);
    const auto second = seen(-1);
    for (const Index index : indices) {
      product += first[index] * second[index];
      squares[0] += first[index] * first[index];
      squares[1] += second[index] * second[index];
    }
  }
  const double count =
      2.0 * trials * static_cast<double>(indices.size());  // A Copy is times sqrt 2.
  return {product / std::sqrt(squares[0] * squares[1]), std::sqrt(squares[0] / count),
          std::sqrt(squares[1] / count)};
}

const Factor& pair() {
  static const Factor factor{{1, 4}, {0.6, -0.8}};
  return factor;
}

// 400 trials of 25 entries give a correlation a standard error of 0.01.
TEST(Split, TheTwoCopiesAreUncorrelatedAndKeepTheNoiseLevel) {
  for (const auto& [shape, factors] :
       {std::pair(Shape(2, 25), 1), {Shape(3, 25), 1}, {Shape{6, 7, 25}, 3}}) {
    const auto moments = copy_moments({.shape = shape, .k = {1}, .sigma = 3},
                                      std::vector(factors, pair()), 3, false);
    EXPECT_NEAR(moments.correlation, 0, 0.035);
    EXPECT_NEAR(moments.first_deviation, 3, 0.08);
    EXPECT_NEAR(moments.second_deviation, 3, 0.08);
  }
}

TEST(Split, TheCopiesOfSymmetricDataAreUncorrelated) {
  const SimulateTensorOptions model{.shape = Shape(3, 25), .k = {1}, .symmetric_noise = true};
  EXPECT_NEAR(copy_moments(model, {pair()}, 1, true).correlation, 0, 0.035);
}

TEST(Split, AWrongLevelLeavesThePredictedCorrelation) {
  // (sigma^2 - s^2) / (sigma^2 + s^2) at sigma = 1 and s = 1/2.
  EXPECT_NEAR(copy_moments({.shape = Shape(3, 25), .k = {1}}, {pair()}, 0.5, false).correlation,
              0.6, 0.035);
}

}  // namespace
}  // namespace planted::testing
