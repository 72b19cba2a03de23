#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/distributions.hpp"
#include "spike/tail_bounds.hpp"
#include "support/noise.hpp"

namespace planted::testing {
namespace {

TEST(Distributions, TheNormalTailMatchesTablesAndInverts) {
  EXPECT_NEAR(std::exp(log_normal_tail(1.959963984540054)), 0.025, 1e-15);
  EXPECT_NEAR(log_normal_tail(40) / std::numbers::ln10, std::log10(3.655893540915) - 350, 1e-7);
  for (const double value : {-6.0, -1.0, 0.0, 0.3, 5.0, 29.9, 30.1, 500.0}) {
    EXPECT_NEAR(normal_deviate(log_normal_tail(value)), value, 1e-5);
  }
}

TEST(TailBounds, MatchValuesWorkedOutSeparately) {
  const SpikeProblem problem = make_problem({60, 60, 60}, {6}, Model::symmetric);
  // 2^6 C(60, 6) Q(7), and C(60, 6) 2 Q(12 - sqrt 18), which the free bound may only better.
  EXPECT_NEAR(std::exp(log_flat_bound(problem, 7)), 4.10063e-3, 1e-8);
  EXPECT_LE(std::exp(log_free_bound(problem, 12)), 4.34135e-7);
}

// With one dense vector, the largest contraction is a chi variable.
TEST(TailBounds, TheFreeBoundStaysAboveAnExactTail) {
  for (const Index k : {2, 4, 10, 40}) {
    const SpikeProblem problem = make_problem({k, 1}, {k, 1}, Model::general);
    for (const double value : {3.0, 5.0, 8.0, 12.0, 30.0}) {
      double series = 0;
      double term = 1;
      for (Index power = 1; power <= k / 2; ++power) {
        series += std::exchange(term, term * value * value / 2 / static_cast<double>(power));
      }
      const double exact = std::log(series) - (value * value / 2);
      EXPECT_GE(log_free_bound(problem, value), exact);
      EXPECT_LE(log_free_bound(problem, value), exact + 4 + std::log(value * value));
    }
  }
}

TEST(TailBounds, TheSizesShareOutAtMostTheWholeChance) {
  for (const Index size : {1, 2, 3, 50, 5000}) {
    double total = 0;
    for (Index k = 1; k <= size; ++k) total += std::exp(-log_size_price(size, k));
    EXPECT_LE(total, 1 + 1e-12);
    EXPECT_GT(total, 0.9);
  }
}

TEST(Significance, WithSigmaItIsTheProvedBoundOnTheFlatPattern) {
  Array array = Array::zeros({60, 60, 60});
  const double weight = 1 / std::sqrt(6);
  array.add({14, {{{1, 5, 8, 20, 33, 59}, {weight, -weight, weight, weight, -weight, weight}}}});
  const Significance found =
      recover(array.view(), {.k = {6}, .components = 1, .sigma = 2}).components.at(0).significance;
  EXPECT_NEAR(found.p_value(), 2 * 4.10063e-3, 1e-6);
  EXPECT_EQ(found.null, Null::gaussian);
  EXPECT_TRUE(found.proved);
}

TEST(Significance, TheLogarithmOutlivesThePValueAndFollowsTheStrength) {
  double before = -745;
  for (const double limits : {8, 80, 8000}) {
    Array array = Array::gaussian({30, 30, 20}, 1);
    plant(array, {.sizes = {{4, 4, 3}}, .limits = limits});
    const Significance found =
        recover(array.view(), {.effort = 0.05}).components.at(0).significance;
    EXPECT_EQ(found.p_value(), 0);
    EXPECT_FALSE(found.proved);
    EXPECT_LT(found.log_p_value, std::exchange(before, 50 * found.log_p_value));
  }
}

TEST(Significance, NoiseListsNothingUnlessACountIsGiven) {
  for (const NoiseKind kind : every_noise) {
    const Array array = noise_of(kind, {24, 20, 16}, 1);
    const auto unasked = recover(array.view(), {.effort = 0.1});
    EXPECT_TRUE(unasked.components.empty());
    EXPECT_EQ(unasked.ending, Ending::not_significant);
    EXPECT_GT(unasked.next.value().p_value(), 0.05);
    const auto asked = recover(array.view(), {.k = {3}, .components = 2, .effort = 0.1});
    ASSERT_EQ(asked.components.size(), 2);
    const bool gaussian =
        kind == NoiseKind::gaussian || kind == NoiseKind::offset || kind == NoiseKind::missing;
    for (const Component& component : asked.components) {
      EXPECT_GT(component.significance.p_value(), 0.05);
      EXPECT_EQ(component.significance.null, gaussian ? Null::gaussian : Null::ranks);
    }
  }
}

TEST(Significance, EveryTestFindsASpikeInEveryNoise) {
  for (const auto test :
       {SignificanceTest::bound, SignificanceTest::holdout, SignificanceTest::permutation}) {
    for (const NoiseKind kind : every_noise) {
      Array array = noise_of(kind, {30, 24, 20}, 4);
      const auto spikes = plant(array, {.sizes = {{6, 5, 4}}, .limits = 8});
      const bool shuffles = test == SignificanceTest::permutation;
      const auto result = recover(
          array.view(),
          {.components = 1, .effort = 0.02, .test = test, .permutations = shuffles ? 9 : 99});
      EXPECT_TRUE(same_supports(result, spikes)) << static_cast<int>(kind);
      EXPECT_NEAR(result.components.at(0).strength / spikes[0].strength, 1, 0.08);
      EXPECT_NEAR(result.components.at(0).significance.p_value(), shuffles ? 0.1 : 0, 1e-9);
    }
  }
}

TEST(Significance, StrayEntriesAreNoComponentsAndHideNone) {
  Array array = Array::gaussian({30, 24, 20}, 5);
  array.entries[17] = 1e30;
  EXPECT_TRUE(recover(array.view(), {.effort = 0.1}).components.empty());
  EXPECT_EQ(recover(array.view(), {.k = {1}, .effort = 0.1}).components.at(0).strength, 1e30);
  array.entries[5000] = -9999;
  const auto spikes = plant(array, {.sizes = {{5, 4, 3}}});
  EXPECT_TRUE(same_supports(recover(array.view(), {.effort = 0.1}), spikes));
}

TEST(Significance, AFillValueHidesNothingInCountsOrBesideAnOffset) {
  for (const NoiseKind kind : {NoiseKind::rare_counts, NoiseKind::offset}) {
    Array array = noise_of(kind, {30, 24, 20}, 2);
    const auto spikes = plant(
        array, {.sizes = {{6, 6, 4}, {6, 4, 4}}, .limits = 4, .overlap = true, .positive = true});
    array.entries.back() = 1e20;
    const auto result = recover(array.view(), {.effort = 0.1});
    EXPECT_TRUE(same_supports(result, spikes));
    EXPECT_NEAR(result.offset, kind == NoiseKind::offset ? 10 : 0.1, 0.03);
  }
}

TEST(Significance, ProportionalRowsAreASpikeAndLoudOnesAreNot) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    Array array = Array::gaussian({100, 40}, seed);
    Array loud = array;
    const auto spikes = plant(array, {.sizes = {{3, 40}}, .seed = seed});
    EXPECT_TRUE(same_supports(recover(array.view(), {.effort = 0.1}), spikes));
    for (Index offset = 0; offset < 120; ++offset) loud.entries[offset] *= offset < 40 ? 1e6 : 4;
    EXPECT_TRUE(recover(loud.view(), {.effort = 0.1}).components.empty());
  }
}

TEST(Significance, ShortSlicesOfVeryUnequalScaleListNothing) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Array array = Array::gaussian({1000, 8}, seed);
    const Array logs = Array::gaussian({1000}, seed + 50);
    for (Index offset = 0; offset < 8000; ++offset)
      array.entries[offset] *= std::exp(logs.entries[offset / 8]);
    EXPECT_TRUE(recover(array.view(), {.effort = 0.1}).components.empty());
  }
}

TEST(Significance, ABlockOfHighCountsIsOneComponent) {
  Array array = noise_of(NoiseKind::rare_counts, {30, 24, 20}, 1);
  std::mt19937_64 random(array.entries.size());
  std::poisson_distribution high(30.0);
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    if (std::ranges::max(array.cell(offset)) < 6) array.entries[offset] = high(random);
  }
  const Factor first_six{indices_below(6), {}};
  EXPECT_TRUE(same_supports(recover(array.view(), {.effort = 0.1}), {{1, {3, first_six}}}));
}

TEST(Significance, ModesThatMirrorEachOtherAreNotTakenForSignal) {
  Array array = Array::gaussian({20, 24, 24}, 6);
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    std::vector<Index> cell = array.cell(offset);
    std::sort(cell.begin() + 1, cell.end());
    array.entries[offset] = array.entries[array.offset(cell)];
  }
  EXPECT_TRUE(recover(array.view()).components.empty());
}

TEST(Significance, BruteForceListsTheSignificantAndHasItsOwnHoldOut) {
  Array array = Array::gaussian({24, 24, 24}, 7);
  const auto spikes = plant(array, {.sizes = {{4}, {4}}, .limits = 7});
  for (const auto test : {SignificanceTest::bound, SignificanceTest::holdout}) {
    const auto result =
        recover(array.view(),
                {.k = {4}, .method = Method::brute_force, .t = {2}, .alpha = 1e-3, .test = test});
    EXPECT_TRUE(same_supports(result, spikes));
    EXPECT_EQ(result.ending, Ending::not_significant);
  }
}

int count_significant(NoiseKind kind, const Shape& shape, const RecoverOptions& options, int trials,
                      bool symmetric = false) {
  int listed = 0;
  for (int seed = 0; seed < trials; ++seed) {
    const Array array = noise_of(kind, shape, 100 + seed);
    const auto found = recover((symmetric ? mirrored(array) : array).view(), options).components;
    listed += !found.empty() && found[0].significance.p_value() <= options.alpha + 1e-9 ? 1 : 0;
  }
  return listed;
}

TEST(StatisticalSignificance, TheBoundHoldsItsLevelInEveryNoise) {
  for (const NoiseKind kind : every_noise) {
    for (const Shape& shape : {Shape{14, 12, 10}, {50, 30}}) {
      EXPECT_LE(count_significant(kind, shape, {.effort = 0.1}, 60), 3) << static_cast<int>(kind);
    }
    EXPECT_LE(count_significant(kind, {16, 16, 16}, {.effort = 0.1}, 40, true), 2)
        << static_cast<int>(kind);
  }
}

// These tests are not conservative, so half their p-values lie below one half.
TEST(StatisticalSignificance, HoldOutAndPermutationPValuesAreUniform) {
  for (const NoiseKind kind :
       {NoiseKind::gaussian, NoiseKind::student, NoiseKind::rare_counts, NoiseKind::missing}) {
    RecoverOptions options{.k = {3, 3},
                           .components = 1,
                           .effort = 0.01,
                           .alpha = 0.5,
                           .test = SignificanceTest::holdout};
    EXPECT_NEAR(count_significant(kind, {30, 25}, options, 200), 100, 25) << static_cast<int>(kind);
    options.test = SignificanceTest::permutation;
    options.permutations = 3;
    EXPECT_NEAR(count_significant(kind, {30, 25}, options, 200), 100, 25) << static_cast<int>(kind);
  }
}

TEST(StatisticalSignificance, TwiceTheLimitIsFoundInMatricesAndSmallBlocks) {
  for (const auto& [shape, k] : {std::pair(Shape{40, 30, 20}, std::vector<Index>{6, 5, 4}),
                                 {{40, 30, 20}, {2, 2, 1}},
                                 {{30, 30, 30}, {3}},
                                 {{300, 300}, {15}},
                                 {{100, 80}, {2, 2}},
                                 {{20, 20}, {5, 5}}}) {
    int found = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      Array array = Array::gaussian(shape, seed);
      plant(array, {.sizes = {k}, .limits = 2, .seed = seed});
      found += recover(array.view(), {.effort = 0.3}).components.size() == 1 ? 1 : 0;
    }
    EXPECT_GE(found, 18) << shape[0] << ' ' << k[0];
  }
}

}  // namespace
}  // namespace planted::testing
