#include "planted/detect.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "detect/traces.hpp"
#include "planted/error.hpp"
#include "support/noise.hpp"
#include "support/priors.hpp"
#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;
using DetectProgram = Shell;
using enum DetectionTest;

TestOutcome only_outcome(const Array& array, DetectionTest test, DetectOptions options) {
  options.tests = {test};
  return detect(array.view(), options).tests.at(0);
}

/// The mean over the prior of the sum of snr^d a^d He_d(<Y, x^p> / a) / d!, for a = |x|^p.
double polynomial_by_enumeration(const Array& array, Index k, Prior prior, double snr) {
  double sum = 0;
  for (const WeightedVector& draw : every_draw(array.shape[0], k, prior)) {
    if (draw.vector.support.empty()) continue;
    const double length = std::pow(dot(draw.vector, draw.vector), array.shape.size() / 2.0);
    const double z = array.value({draw.vector}) / length;
    const double s = snr * length;
    sum += draw.chance *
           ((s * z) + (s * s * ((z * z) - 1) / 2) + (std::pow(s, 3) * ((z * z * z) - (3 * z)) / 6) +
            (std::pow(s, 4) * (std::pow(z, 4) - (6 * z * z) + 3) / 24));
  }
  return sum;
}

TEST(PolynomialTest, MatchesEnumeration) {
  on_every_instruction_set([] {
    for (const Prior prior : {Prior::exact, Prior::bernoulli}) {
      for (const int order : {2, 3, 4}) {
        const Array array = Array::gaussian(Shape(order, 5), order);
        const DetectOptions options{
            .k = {3}, .sign = Sign::positive, .sigma = 1, .snr = 1.5, .prior = prior};
        const double expected = polynomial_by_enumeration(array, 3, prior, 1.5);
        EXPECT_NEAR(only_outcome(array, polynomial, options).statistic, expected, 1e-4);
      }
    }
  });
}

TEST(PolynomialTest, SamplesApproachTheExactMeanOnAnyThreads) {
  for (const Prior prior : {Prior::exact, Prior::bernoulli}) {
    Array array = Array::gaussian({13, 13}, 1);
    plant(array, {.sizes = {{8}}, .limits = 2});
    DetectOptions options{
        .k = {8}, .sigma = 1, .snr = 1, .prior = prior, .samples = 1'000'000, .simulations = 3};
    const TestOutcome exact = only_outcome(array, polynomial, options);
    options.samples = 150'000;
    const TestOutcome sampled = only_outcome(array, polynomial, options);
    EXPECT_TRUE(exact.polynomial->exact && !sampled.polynomial->exact);
    EXPECT_NEAR(sampled.statistic / exact.statistic, 1, 0.05);
    options.control.threads = 1;
    EXPECT_EQ(only_outcome(array, polynomial, options).statistic, sampled.statistic);
  }
}

TEST(StatisticalPolynomial, HasTheAdvantageAsNullVarianceAndPlantedMean) {
  constexpr int runs = 4000;
  const DetectOptions options{.k = {2},
                              .sign = Sign::positive,
                              .sigma = 1,
                              .degree = 3,
                              .snr = 1,
                              .simulations = 1,
                              .control = {.threads = 1}};
  double squares = 0;
  double planted = 0;
  for (int seed = 0; seed < runs; ++seed) {
    Array array = Array::gaussian({3, 3}, seed);
    const double null = only_outcome(array, polynomial, options).statistic;
    squares += null * null / runs;
    array.add({1, {{{0, 2}, {std::sqrt(0.5), -std::sqrt(0.5)}}}});
    planted += only_outcome(array, polynomial, options).statistic / runs;
  }
  const double advantage = std::exp(
      only_outcome(Array::gaussian({3, 3}, 0), polynomial, options).polynomial->log_advantage);
  EXPECT_NEAR(squares / advantage, 1, 0.2);
  EXPECT_NEAR(planted / advantage, 1, 0.15);
}

TEST(TraceTests, MatchTheirDefinitions) {
  // The polynomial of degree 1 is the score times the root of its variance.
  for (const int order : {2, 4, 6}) {
    const Array array = Array::gaussian(Shape(order, 5), order);
    const DetectOptions options{.k = {2}, .sign = Sign::positive, .sigma = 1, .degree = 1};
    EXPECT_NEAR(only_outcome(array, degree_1, options).statistic,
                only_outcome(array, polynomial, options).statistic, 1e-5);
  }
  const Array array = Array::gaussian({7, 7, 7}, 1);
  const auto at = [&](Index a, Index b, Index c) { return array.entries[(((a * 7) + b) * 7) + c]; };
  double squares = 0;
  for (Index l = 0; l < 7; ++l) {
    double trace = 0;
    for (Index i = 0; i < 7; ++i) trace += (at(i, i, l) + at(i, l, i) + at(l, i, i)) / 3;
    squares += trace * trace / 3;
  }
  EXPECT_NEAR(only_outcome(array, degree_2, {.sigma = 2}).statistic, squares / 4, 1e-10);
  EXPECT_NEAR(std::exp(log_chi_square_tail(7, 14.06714)), 0.05, 1e-6);
  EXPECT_NEAR(std::exp(log_chi_square_tail(100, 135.8067)), 0.01, 1e-6);
  EXPECT_NEAR(log_chi_square_tail(2, 5000), -2500, 1e-9);
}

/// Nothing where no test applies. The recovery test's level is that of `recover`.
std::vector<TestOutcome> low_degree_outcomes(const Array& array) {
  const DetectOptions options{.tests = {degree_1, degree_2, polynomial},
                              .k = {2},
                              .samples = 200,
                              .simulations = 19,
                              .control = {.threads = 1}};
  try {
    return detect(array.view(), options).tests;
  } catch (const InputError&) {
    return {};
  }
}

TEST(StatisticalDetection, HoldsItsLevelInIrregularNoise) {
  for (const NoiseKind kind : every_noise) {
    std::array<int, 4> runs{};
    std::array<int, 4> rejections{};
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const Array noise = noise_of(kind, seed % 2 == 0 ? Shape{30, 30} : Shape{10, 10, 10}, seed);
      for (const TestOutcome& found :
           low_degree_outcomes(seed % 3 == 0 ? mirrored(noise) : noise)) {
        ++runs[static_cast<int>(found.test)];
        rejections[static_cast<int>(found.test)] += found.significance.p_value() < 0.051 ? 1 : 0;
      }
    }
    EXPECT_GT(runs[3], 60) << static_cast<int>(kind);
    for (int test = 1; test < 4; ++test) {
      EXPECT_LE(rejections[test], (0.05 * runs[test]) + (3 * std::sqrt(0.05 * runs[test])))
          << static_cast<int>(kind);
    }
  }
}

TEST(Detect, FindsASpikeByEveryTestAndCorrectsForTheirNumber) {
  for (const int order : {2, 3}) {
    Array array = noise_of(NoiseKind::offset, Shape(order, 12), 3);
    plant(array, {.sizes = {{4}}, .limits = 5});
    const DetectResult result = detect(array.view(), {.k = {4}});
    ASSERT_EQ(result.tests.size(), 3);
    EXPECT_TRUE(result.detected);
    EXPECT_NEAR(result.overall.log_p_value, result.tests[0].significance.log_p_value + std::log(3),
                1e-12);
  }
}

TEST(Detect, StandardisesALargeGaussianArray) {
  Array array = Array::gaussian({1000, 1000}, 0);
  const double declared = only_outcome(array, degree_1, {.sigma = 1}).statistic;
  for (double& entry : array.entries) entry = 5 + (3 * entry);
  const TestOutcome judged = only_outcome(array, degree_1, {});
  EXPECT_NEAR(judged.statistic, declared, 0.1);
  EXPECT_EQ(judged.significance.null, Null::gaussian);
  EXPECT_FALSE(judged.significance.proved);
}

TEST(Detect, TakesOneWildEntryForNoSpike) {
  int rejections = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Array array = Array::gaussian({40, 40}, seed);
    array.entries[0] = 1e6;
    rejections += only_outcome(array, polynomial, {.k = {2}}).significance.p_value() < 0.05 ? 1 : 0;
  }
  EXPECT_LE(rejections, 5);
}

TEST(Detect, SaysWhyATestDoesNotApply) {
  const auto reason = [](const Array& array, DetectionTest test) {
    return rejection([&] { only_outcome(array, test, {}); });
  };
  EXPECT_THAT(reason(Array::gaussian({6, 7}, 0), degree_1), HasSubstr("cube"));
  EXPECT_THAT(reason(Array::gaussian({6, 6}, 0), degree_2), HasSubstr("odd order"));
  EXPECT_THAT(reason(Array::gaussian({6, 6}, 0), polynomial), HasSubstr("needs k"));
  EXPECT_THAT(reason(mirrored(noise_of(NoiseKind::counts, {90, 90}, 0)), degree_1),
              HasSubstr("not Gaussian"));
  Array distances = mirrored(Array::gaussian({40, 40}, 0));
  for (Index at = 0; at < 1600; ++at)
    distances.entries[at] = at % 41 == 0 ? 0 : distances.entries[at] + 9;
  EXPECT_THAT(reason(distances, degree_1), HasSubstr("diagonal"));
  EXPECT_FALSE(detect(distances.view()).detected);
}

TEST_F(DetectProgram, TestsArraysAndEdgeLists) {
  const Ran ran = shell(
      "planted simulate tensor --shape 16,16,16 --k 3 --strength 30 -o y.npy -q && planted detect "
      "y.npy --k 3 --sigma 1 -o result.json");
  ASSERT_EQ(ran.status, 0) << ran.error;
  EXPECT_THAT(ran.out, HasSubstr("Structure detected"));
  const auto result = nlohmann::json::parse(file("result.json"));
  EXPECT_EQ(result["p_value_is"], "proved");
  EXPECT_EQ(result["tests"][2]["exact"], true);
  EXPECT_NEAR(result["tests"][2]["p_value"], 0.005, 1e-12);
  EXPECT_EQ(result["skipped"][0]["test"], "degree-1");

  const auto stopped = nlohmann::json::parse(
      shell("planted detect --test degree-2,polynomial y.npy --k 9 --samples 4000000000 "
            "--time-limit 0.05 --json")
          .out);
  EXPECT_EQ(stopped["status"], "time_limit");
  EXPECT_EQ(stopped["skipped"][0]["reason"], "it was stopped");
  EXPECT_THAT(shell("printf 'a,b\\nb,c\\nc,d\\n' > e.csv && planted detect e.csv").out,
              HasSubstr("Nothing detected"));
  for (const char* bad : {"--test cubic", "--degree 21", "--alpha 2", "--k 17", "--samples 0"})
    EXPECT_EQ(shell(fmt::format("planted detect y.npy {}", bad)).status, 2) << bad;
}

}  // namespace
}  // namespace planted::testing
