#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "spike/exact_search.hpp"
#include "spike/power.hpp"
#include "support/noise.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/noise_model.hpp"
#include "tensor/rank_scores.hpp"

namespace planted::testing {
namespace {

NoiseModel judged(const TensorView& view) {
  Monitor monitor({});
  const Residual residual(view);
  return NoiseJudge(residual, {}, monitor)(residual);
}

double estimate(const SimulateTensorOptions& options) {
  return judged(simulate_tensor(options).tensor.view).standard.unit;
}

TEST(NoiseModel, TellsEachKindOfNoise) {
  for (const NoiseKind kind : every_noise) {
    const NoiseModel noise = judged(noise_of(kind, {40, 30, 20}, 1).view());
    const bool counts = kind == NoiseKind::counts || kind == NoiseKind::rare_counts;
    const std::map<NoiseKind, double> centres{
        {NoiseKind::rare_counts, 0.1}, {NoiseKind::counts, 5}, {NoiseKind::offset, 10}};
    EXPECT_NEAR(noise.standard.centre, centres.contains(kind) ? centres.at(kind) : 0, 0.04);
    EXPECT_EQ(noise.gaussian_bulk, !counts && kind != NoiseKind::student);
    EXPECT_EQ(noise.tied, kind == NoiseKind::rare_counts);
    EXPECT_EQ(noise.standard.whitens(), kind == NoiseKind::uneven_slices);
    EXPECT_FALSE(noise.dependence.widespread);
  }
}

TEST(NoiseModel, FindsEachSlicesScaleInEitherLayout) {
  const Array array = noise_of(NoiseKind::uneven_slices, {60, 50, 40}, 2);
  for (const Layout layout : {Layout::c, Layout::fortran}) {
    const Standard standard = judged(array.stored(Precision::float32, layout).view).standard;
    ASSERT_EQ(standard.slice_gains.size(), 3);
    for (const std::vector<double>& gains : standard.slice_gains) {
      for (std::size_t index = 0; index < gains.size(); ++index) {
        EXPECT_NEAR(gains[index] * static_cast<double>(1 + (index % 5)) / 3, 1, 0.1);
      }
    }
  }
}

TEST(RankScores, AreTheNormalMeansOverEachShareOfTheRanks) {
  Histogram values;
  for (const float value : {-7.0F, 0.0F, 0.0F, 300.0F}) values.add(value);
  const RankScores scores(values, {});
  // The density at the upper quartile, over a quarter.
  EXPECT_NEAR(scores(300), 0.3177765727 / 0.25, 1e-8);
  EXPECT_NEAR(scores(-7), -scores(300), 1e-8);
  EXPECT_NEAR(scores(0), 0, 1e-8);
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

TEST(NoiseLevel, ALargeBlockIsLeftOut) {
  const auto simulated =
      simulate_tensor({.shape = {40, 40, 40}, .k = {20, 20, 20}, .strengths = {4000}});
  const auto result = recover(simulated.tensor.view, {.effort = 0.1});
  EXPECT_EQ(result.components.size(), 1);
  EXPECT_NEAR(result.sigma, 1, 0.04);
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

TEST(NoiseLevel, MedianIsThatOfSorting) {
  // The last pattern repeats with the period of the sample that brackets the median.
  const std::vector<std::function<double(double, int)>> patterns{
      [](double draw, int) { return draw; }, [](double draw, int) { return std::round(draw); },
      [](double, int at) { return at; },
      [](double draw, int at) { return at % 64 < 4 ? 9 + draw : draw; }};
  for (const auto& pattern : patterns) {
    for (const Index count : {1, 1023, 1024, 1025, 16384}) {
      std::vector<double> values = Array::gaussian({count}, count).entries;
      for (int at = 0; double& value : values) value = pattern(value, at++);
      const double median = median_of(values);
      std::ranges::sort(values);
      EXPECT_EQ(median, values[count / 2]);
    }
  }
}

}  // namespace
}  // namespace planted::testing
