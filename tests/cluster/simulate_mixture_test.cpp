#include "planted/simulate_mixture.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/dense.hpp"
#include "planted/tables.hpp"
#include "support/arrays.hpp"
#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Vector true_center(const SimulatedMixture& mixture, int label) {
  return Eigen::Map<const Vector>(mixture.centers[label].data(), mixture.settings.d);
}

/// The points with a label, as columns, less their true centre if they have one.
Matrix noise_with_label(const SimulatedMixture& mixture, int label) {
  const std::vector<double> entries = Array::copy_of(mixture.points.view).entries;
  std::vector<Index> rows;
  for (Index row = 0; row < mixture.settings.n; ++row) {
    if (mixture.labels[row] == label) rows.push_back(row);
  }
  Matrix points = Eigen::Map<const Matrix>(entries.data(), mixture.settings.d, mixture.settings.n)(
      Eigen::all, rows);
  if (label >= 0) points.colwise() -= true_center(mixture, label);
  return points;
}

Matrix noise_moments(const SimulatedMixture& mixture, int label) {
  const Matrix noise = noise_with_label(mixture, label);
  return outer_products(noise, noise) / noise.cols();
}

std::vector<double> center_gaps(const SimulateMixtureOptions& options) {
  const SimulatedMixture mixture = simulate_mixture(options);
  std::vector<double> gaps;
  for (int first = 0; first < options.k; ++first) {
    for (int second = 0; second < first; ++second)
      gaps.push_back((true_center(mixture, first) - true_center(mixture, second)).norm());
  }
  return gaps;
}

TEST(SimulateMixture, CentresKeepTheSeparation) {
  EXPECT_THAT(center_gaps({.n = 9, .d = 4, .k = 5, .separation = 3}),
              ::testing::Each(::testing::DoubleNear(3, 1e-12)));
  for (const CenterLayout layout :
       {CenterLayout::automatic, CenterLayout::random, CenterLayout::line}) {
    EXPECT_NEAR(
        std::ranges::min(center_gaps({.n = 40, .k = 20, .separation = 3, .layout = layout})), 3,
        1e-12);
  }
}

TEST(SimulateMixture, SizesScalesAndUnitsAreAsAsked) {
  const SimulatedMixture mixture = simulate_mixture({.n = 35000,
                                                     .k = 3,
                                                     .size_ratio = 4,
                                                     .scale_ratio = 9,
                                                     .unit_ratio = 100,
                                                     .offset = 1e9,
                                                     .outliers = 0.2,
                                                     .precision = Precision::float64});
  EXPECT_THAT(mixture.sizes, ElementsAre(4000, 8000, 16000));
  EXPECT_EQ(std::ranges::count(mixture.labels, -1), 7000);
  EXPECT_NEAR(std::count(mixture.labels.begin(), mixture.labels.begin() + 3500, 2), 1600, 120);
  for (int label = 0; label < 3; ++label) {
    const Matrix moments = noise_moments(mixture, label) / std::pow(9, label);
    EXPECT_NEAR(moments(0, 0), 1, 0.1);
    EXPECT_NEAR(moments(1, 1), 1e4, 1e3);
    EXPECT_NEAR(true_center(mixture, label)[0], 1e9, 8);
  }
}

TEST(SimulateMixture, ShapesHaveTheirAxes) {
  const SimulatedMixture elongated = simulate_mixture({.n = 20000, .d = 3, .elongation = 4});
  const Vector variances = eigenvalues(noise_moments(elongated, 1));
  for (int axis = 0; axis < 3; ++axis)
    EXPECT_NEAR(variances[axis] / std::pow(4, 2 - axis), 1, 0.06);
  EXPECT_GT((noise_moments(elongated, 0) - noise_moments(elongated, 1)).norm(), 3);

  const SimulatedMixture pancakes = simulate_mixture({.n = 20000, .d = 3, .pancakes = 10});
  const Vector axis = (true_center(pancakes, 1) - true_center(pancakes, 0)) / 8;
  EXPECT_NEAR(axis.dot(noise_moments(pancakes, 0) * axis), 1, 0.06);
  EXPECT_NEAR(noise_moments(pancakes, 0).trace(), 201, 10);
}

TEST(SimulateMixture, TailsFollowTheirLaws) {
  const auto share_below = [](const SimulateMixtureOptions& options, double level) {
    return (noise_with_label(simulate_mixture(options), 0).array() < level).cast<double>().mean();
  };
  // From tables of Student's t.
  EXPECT_NEAR(share_below({.n = 20000, .k = 1, .student_t = 1}, 6.314), 0.95, 0.005);
  EXPECT_NEAR(share_below({.n = 20000, .k = 1, .student_t = 3}, 2.353), 0.95, 0.005);
  // A log-normal is below its mean with chance Phi(skew / 2).
  EXPECT_NEAR(share_below({.n = 20000, .k = 1, .skew = 1}, 0), 0.6915, 0.01);
  EXPECT_NEAR(noise_moments(simulate_mixture({.n = 20000, .k = 1, .skew = 0.5}), 0)(0, 0), 1, 0.08);
}

TEST(SimulateMixture, ClumpsAreTightAndRowsKeepACell) {
  const Matrix clump =
      noise_with_label(simulate_mixture({.n = 4000, .outliers = 0.5, .clumps = 1}), -1);
  EXPECT_GT(clump.rowwise().mean().norm(), 12);
  EXPECT_NEAR((clump.colwise() - clump.rowwise().mean()).squaredNorm() / 4000, 1, 0.1);

  const Matrix holed = noise_with_label(simulate_mixture({.n = 5000, .k = 1, .missing = 0.4}), 0);
  EXPECT_FALSE(holed.array().isNaN().colwise().all().any());
  EXPECT_NEAR(holed.array().isNaN().cast<double>().mean(), 0.4 - (0.4 * 0.4 / 2), 0.02);
}

TEST(SimulateMixture, OnlyTheSeedChangesThePoints) {
  const auto points = [](std::uint64_t seed, int threads) {
    return Array::copy_of(simulate_mixture({.n = 20000,
                                            .elongation = 2,
                                            .student_t = 4,
                                            .outliers = 0.1,
                                            .seed = seed,
                                            .control = {.threads = threads}})
                              .points.view)
        .entries;
  };
  EXPECT_TRUE(points(1, 1) == points(1, 2));
  EXPECT_FALSE(points(1, 1) == points(2, 1));
}

TEST(SimulateMixture, BadOptionsAreNamed) {
  for (const auto& fault : std::vector<std::pair<SimulateMixtureOptions, std::string>>{
           {{.n = 3, .k = 4}, "k is 4"},
           {{.n = 9, .separation = NAN}, "separation is nan"},
           {{.n = 9, .k = 4, .layout = CenterLayout::simplex}, "at least 3"},
           {{.n = 9, .outliers = 0.9}, "leave 1 points"},
           {{.n = 2'000'000'000, .d = 1'000'000}, "GB of memory"}}) {
    EXPECT_THAT(rejection([&] { (void)simulate_mixture(fault.first); }), HasSubstr(fault.second));
  }
}

using SimulateMixtureCommand = Shell;

TEST_F(SimulateMixtureCommand, WritesPointsLabelsAndTruth) {
  const Ran ran =
      shell("planted simulate mixture --n 30 --d 3 --k 2 --outliers 0.2 --seed 5 -o a.csv");
  ASSERT_EQ(ran.status, 0) << ran.error;
  const SimulatedMixture expected = simulate_mixture({.n = 30, .d = 3, .outliers = 0.2, .seed = 5});
  const Scratch copies;
  EXPECT_EQ(read_labels(copies.write("labels", file("a.labels.csv"))).labels, expected.labels);
  EXPECT_THAT(Array::copy_of(read_table(copies.write("points", file("a.csv"))).values.view).entries,
              ::testing::Pointwise(::testing::DoubleNear(1e-5),
                                   Array::copy_of(expected.points.view).entries));
  const auto truth = nlohmann::json::parse(file("a.truth.json"));
  EXPECT_EQ(truth["format"], "planted.mixture-truth");
  EXPECT_EQ(truth["sizes"], nlohmann::json({12, 12}));
  EXPECT_EQ(truth["centers"], nlohmann::json(expected.centers));
}

}  // namespace
}  // namespace planted::testing
