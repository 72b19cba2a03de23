#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "spike/overlap.hpp"
#include "spike/sizes.hpp"
#include "support/noise.hpp"
#include "tensor/geometry.hpp"

namespace planted::testing {
namespace {

const RecoverOptions unaided{.effort = 0.1};

Spike dense_spike(const Shape& shape, double strength, std::uint64_t seed, double shift = 0) {
  Spike spike{strength, {}};
  for (const Index size : shape) {
    std::vector<double> weights = Array::gaussian({size}, seed++).entries;
    for (double& weight : weights) weight = shift > 0 ? shift + std::abs(weight) : weight;
    const double length =
        std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
    for (double& weight : weights) weight /= length;
    spike.modes.push_back({indices_below(size), weights});
  }
  return spike;
}

TEST(Sizes, AFlatSpikeAdmitsNoHighNoiseAndADenseOneAdmitsAll) {
  std::vector<double> scores = Array::gaussian({200}, 1).entries;
  for (int index = 0; index < 10; ++index) scores[index] += index % 2 == 0 ? 12 : -12;
  scores[10] = 3.9;
  EXPECT_EQ(choose_size(scores, 1, false), 10);
  EXPECT_EQ(choose_size(scores, 1, true), 5);
  EXPECT_EQ(choose_size(Array::gaussian({200}, 2).entries, 0.2, false), 200);
  EXPECT_EQ(choose_size(std::vector<double>(5), 0, false), 1);
}

TEST(Automatic, FindsTheCountAndEverySupport) {
  const std::vector<std::vector<Index>> sizes{{10, 6, 4}, {4, 8, 6}, {6, 4, 8}};
  for (const int variant : {0, 1, 2, 3}) {
    for (const Index count : {1, 3}) {
      Array array = Array::gaussian({50, 40, 30}, variant + 10);
      const auto spikes = plant(array, {.sizes = {sizes.begin(), sizes.begin() + count},
                                        .overlap = variant > 0,
                                        .positive = variant == 2});
      if (variant == 3) hide_share(array, 0.2, 1);
      const auto result = recover(array.view(), unaided);
      EXPECT_TRUE(same_supports(result, spikes)) << variant << ' ' << count;
      EXPECT_NEAR(result.sigma, 1, 0.04);
      EXPECT_EQ(result.offset, 0);
      EXPECT_FALSE(result.robust_fit);
    }
  }
}

TEST(Automatic, ChoosesTheModelOfACube) {
  for (const auto& [sizes, model] :
       {std::pair(std::vector<std::vector<Index>>{{6}, {4}}, Model::symmetric),
        {{{5, 5, 5}}, Model::general}}) {
    for (const double limits : {3, 3000}) {
      Array array = Array::gaussian({30, 30, 30}, 2);
      const auto spikes = plant(array, {.sizes = sizes, .limits = limits, .overlap = true});
      const auto result = recover(array.view(), unaided);
      EXPECT_TRUE(same_supports(result, spikes)) << limits;
      EXPECT_EQ(result.settings.model, model);
      EXPECT_TRUE(result.model_chosen);
    }
  }
}

TEST(Automatic, NoiselessOverlapsComeBackExactly) {
  for (const bool positive : {false, true}) {
    for (const double offset : {0, 7}) {
      for (std::uint64_t seed = 0; seed < 3; ++seed) {
        Array array = Array::zeros({30, 24, 20});
        std::ranges::fill(array.entries, offset);
        const auto spikes = plant(array, {.sizes = {{6, 5, 4}, {4, 4, 4}, {4, 6, 2}},
                                          .overlap = true,
                                          .positive = positive,
                                          .seed = seed});
        const auto result = recover(array.view(), unaided);
        EXPECT_TRUE(same_supports(result, spikes)) << positive << ' ' << offset << ' ' << seed;
        EXPECT_NEAR(result.offset, offset, 1e-7);
        EXPECT_LT(unexplained(array, result), 1e-10);
      }
    }
  }
}

TEST(Automatic, AMergerOfStrongOverlapsIsSplit) {
  Array array = Array::gaussian({40, 30, 20}, 1);
  const auto spikes = plant(array, {.sizes = {{6, 5, 4}, {20, 15, 10}, {3, 12, 8}},
                                    .limits = 300,
                                    .overlap = true,
                                    .positive = true});
  EXPECT_TRUE(same_supports(recover(array.view(), unaided), spikes));
}

TEST(Automatic, EqualSpikesInAMatrixAreKeptApart) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Array array = Array::gaussian({200, 150}, seed);
    const auto spikes = plant(
        array, {.sizes = std::vector<std::vector<Index>>(6, {5, 5}), .limits = 5, .seed = seed});
    EXPECT_TRUE(same_supports(recover(array.view(), unaided), spikes));
  }
}

TEST(Automatic, PaddingAndAWildEntryInTheBlockChangeNothing) {
  Array array = Array::gaussian({100, 60}, 2);
  const Factor first_six{indices_below(6), std::vector(6, 1 / std::sqrt(6))};
  const Spike spike{30, {first_six, first_six}};
  array.add(spike);
  array.entries[62] = 1000;
  for (const Index rows : {100, 40}) {
    std::fill(array.entries.begin() + (60 * rows), array.entries.end(), 0);
    const auto result = recover(array.view(), unaided);
    ASSERT_TRUE(same_supports(result, {spike})) << rows;
    EXPECT_NEAR(result.components[0].strength, 30, 3);
  }
}

TEST(Automatic, OverlapsInAMatrixAreUnmixed) {
  for (const std::vector<std::vector<Index>>& sizes :
       {std::vector<std::vector<Index>>{{16, 10}, {12, 14}}, {{16}, {12}}}) {
    Array array = Array::gaussian({120, 120}, 3);
    const auto spikes =
        plant(array, {.sizes = sizes, .limits = 4, .overlap = true, .positive = true});
    EXPECT_TRUE(same_supports(recover(array.view(), unaided), spikes));
  }
}

TEST(Automatic, AWeakSpikeIsFoundUnderDenseStructure) {
  const Shape shape{30, 24, 20};
  Array array = Array::gaussian(shape, 4);
  const Spike weak = plant(array, {.sizes = {{5, 4, 3}}})[0];
  array.add(dense_spike(shape, 3000, 10, 1));
  array.add(dense_spike(shape, 900, 20));
  const auto result = recover(array.view(), unaided);
  ASSERT_EQ(result.components.size(), 3);
  EXPECT_TRUE(result.structured);
  EXPECT_EQ(result.offset, 0);
  EXPECT_NEAR(result.components[0].strength, 3000, 5);
  EXPECT_EQ(supports(result.components[2].modes), supports(weak.modes));
}

TEST(Automatic, UnevenRatesGiveAFewBoundedComponents) {
  Array array = Array::zeros({30, 30, 30});
  const Array levels = Array::gaussian({3, 30}, 1);
  std::mt19937_64 random(levels.entries.size());
  double ones = 0;
  for (Index offset = 0; offset < 27000; ++offset) {
    const auto cell = array.cell(offset);
    const double odds =
        0.1 * std::exp(0.7 * (levels.entries[cell[0]] + levels.entries[30 + cell[1]] +
                              levels.entries[60 + cell[2]]));
    ones += array.entries[offset] = std::bernoulli_distribution(odds / (1 + odds))(random) ? 1 : 0;
  }
  const auto result = recover(array.view(), unaided);
  EXPECT_LE(result.components.size(), 3);
  EXPECT_LT(result.components.at(0).strength, std::sqrt(ones));
}

TEST(Automatic, AnOddDiagonalIsSetAside) {
  Array array = mirrored(Array::gaussian({60, 60}, 5));
  const auto spikes = plant(array, {.sizes = {{6}}, .limits = 5});
  for (Index index = 0; index < 60; ++index) array.entries[61 * index] = 50;
  const auto result = recover(array.view(), unaided);
  EXPECT_TRUE(result.diagonal_ignored);
  EXPECT_TRUE(same_supports(result, spikes));
}

TEST(Automatic, ThreadsLayoutAndScaleDoNotChangeARobustFit) {
  Array array = noise_of(NoiseKind::uneven_slices, {60, 40, 30}, 6);
  const auto spikes = plant(array, {.sizes = {{8, 6, 6}, {6, 6, 4}}, .limits = 6, .overlap = true});
  hide_share(array, 0.2, 1);
  const auto serial = recover(array.view(), {.effort = 0.1, .control = {.threads = 1}});
  EXPECT_TRUE(serial.robust_fit);
  ASSERT_TRUE(same_supports(serial, spikes));
  const auto parallel = recover(array.view(), unaided);
  for (const int at : {0, 1}) {
    EXPECT_EQ(serial.components[at], parallel.components.at(at));
    EXPECT_EQ(serial.components[at].significance.log_p_value,
              parallel.components[at].significance.log_p_value);
  }
  for (const auto& [scale, precision] :
       {std::pair(1e-30, Precision::float32), {1e200, Precision::float64}}) {
    Array scaled = array;
    for (double& entry : scaled.entries) entry *= scale;
    on_every_instruction_set([&, stored = scaled.stored(precision, Layout::fortran), by = scale] {
      const auto result = recover(stored.view, unaided);
      ASSERT_TRUE(same_supports(result, spikes));
      EXPECT_NEAR(result.components[0].strength / by, serial.components[0].strength, 0.05);
    });
  }
}

TEST(Missing, AMostlyHiddenNoiselessArrayIsCompleted) {
  const Shape shape{20, 16, 12};
  Array whole = Array::zeros(shape);
  whole.add(dense_spike(shape, 50, 1));
  whole.add(dense_spike(shape, 30, 11));
  Array array = whole;
  hide_share(array, 0.7, 1);
  const auto result = recover(array.view(), {.k = {all_indices}, .components = 2, .effort = 0.1});
  EXPECT_EQ(result.missing,
            std::ranges::count_if(array.entries, [](double entry) { return std::isnan(entry); }));
  EXPECT_LT(unexplained(whole, result), 1e-8);
}

TEST(Missing, EveryMethodAndModelFitsTheKnownEntries) {
  constexpr Method exact = Method::brute_force;
  for (const RecoverOptions& options :
       std::vector<RecoverOptions>{{.k = {5}},
                                   {.k = {5, 5, 5}},
                                   {.k = {5}, .method = exact, .t = {3}},
                                   {.k = {5}, .nonnegative = {0}}}) {
    Array array = Array::gaussian({24, 24, 24}, 7);
    const auto spikes = plant(array, {.sizes = {{5}}, .limits = 10, .positive = true});
    hide_share(array, 0.2, 2);
    const auto result = recover(array.view(), options);
    ASSERT_EQ(result.components.size(), 1);
    EXPECT_EQ(result.components[0].modes[0].support, spikes[0].modes[0].support);
    EXPECT_NEAR(result.components[0].strength, spikes[0].strength, 4);
  }
}

TEST(Shares, AddUpToWhatTheFitExplains) {
  for (const double hidden : {0.0, 0.2}) {
    Array array = noise_of(NoiseKind::offset, {30, 24, 20}, 8);
    plant(array, {.sizes = {{8, 8, 6}, {8, 6, 6}}, .limits = 6, .overlap = true, .positive = true});
    hide_share(array, hidden, 3);
    const auto result = recover(array.view(), unaided);
    ASSERT_EQ(result.components.size(), 2);
    EXPECT_NEAR(result.offset, 10, 0.03);
    EXPECT_NEAR(result.components[0].variance_share + result.components[1].variance_share,
                1 - unexplained(array, result), 1e-5);
  }
}

TEST(Shares, AVectorInTheSpanOfOthersGainsNothing) {
  // (1, 0), (1, 1) and (0, 1), against (3, 4).
  const auto gains = gains_in_turn({{1}, {1, 2}, {0, 1, 1}}, {3, 7, 4});
  EXPECT_EQ(gains, (std::vector<double>{9, 16, 0}));
}

TEST(Nonnegative, PassesOverAStrongerSpikeOfMixedSigns) {
  Array array = Array::gaussian({40, 30, 20}, 9);
  const Spike positive =
      plant(array, {.sizes = {{6, 6, 4}}, .limits = 4, .positive = true, .seed = 1})[0];
  const std::vector<double> mixed{0.5, -0.5, 0.5, -0.5};
  array.add({1.5 * positive.strength, std::vector<Factor>(3, {{0, 1, 2, 3}, mixed})});
  RecoverOptions options{.k = {6, 6, 4}, .components = 1, .nonnegative = {all_indices}};
  EXPECT_TRUE(same_supports(recover(array.view(), options), {positive}));

  for (double& entry : array.entries) entry = -entry;
  options.nonnegative = {0, 2};
  const Component found = recover(array.view(), options).components.at(0);
  EXPECT_EQ(supports(found.modes), supports(positive.modes));
  EXPECT_GT(found.strength, 0);
  for (const int mode : {0, 1, 2}) {
    for (const double weight : found.modes[mode].weights) EXPECT_EQ(weight < 0, mode == 1);
  }
}

TEST(Preprocessing, CentringAndScalingUndoEachSlicesBaselineAndUnit) {
  const Array noise = Array::gaussian({30, 24, 20}, 10);
  Array clean = noise;
  const auto spikes = plant(clean, {.sizes = {{6, 4, 4}}, .limits = 4});
  hide_share(clean, 0.1, 4);
  Array measured = clean;
  for (Index offset = 0; offset < std::ssize(measured.entries); ++offset) {
    const auto cell = measured.cell(offset);
    measured.entries[offset] =
        (clean.entries[offset] + (50 * noise.entries[(cell[0] * 20) + cell[2]])) *
        std::pow(10, cell[0] % 7);
  }
  const RecoverOptions options{.effort = 0.1, .center = {1}, .scale = {0}};
  const auto expected = recover(clean.view(), options);
  const auto result = recover(measured.stored(Precision::float64, Layout::fortran).view, options);
  ASSERT_EQ(result.components.size(), 1);
  EXPECT_NEAR(result.components[0].strength, expected.components.at(0).strength, 1e-4);
  EXPECT_GT(std::abs(alignment(result.components[0].modes, spikes[0].modes, 3)), 0.9);
}

TEST(Preprocessing, CentringAcrossScaledSlicesSpreadsNoNoise) {
  Array array = Array::gaussian({100, 60}, 3);
  for (Index offset = 0; offset < 6000; ++offset)
    array.entries[offset] *= std::pow(3, offset / 60 % 6);
  EXPECT_TRUE(
      recover(array.view(), {.effort = 0.1, .center = {0}, .scale = {0}}).components.empty());
}

TEST(Preprocessing, CentringAcrossAShortModeMakesNoComponent) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    EXPECT_TRUE(recover(Array::gaussian({40, 30, 2}, seed).view(), {.effort = 0.2, .center = {2}})
                    .components.empty());
  }
}

}  // namespace
}  // namespace planted::testing
