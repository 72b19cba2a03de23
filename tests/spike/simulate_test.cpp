#include "planted/simulate.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "planted/score.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

Index shared_indices(const Factor& first, const Factor& second) {
  return std::ranges::count_if(first.support, [&](Index index) {
    return std::ranges::binary_search(second.support, index);
  });
}

TEST(Simulate, TheArrayLessItsTruthIsTheNoise) {
  for (const std::vector<Index>& k : {std::vector<Index>{5}, {5, 4, 3}}) {
    const auto simulated = simulate_tensor(
        {.shape = {40, 40, 40}, .k = k, .strengths = {900, -700}, .sigma = 2, .flatness = 2});
    Array array = Array::copy_of(simulated.tensor.view);
    for (const Spike& spike : simulated.truth.components) array.add({-spike.strength, spike.modes});
    const double squares =
        std::inner_product(array.entries.begin(), array.entries.end(), array.entries.begin(), 0.0);
    EXPECT_NEAR(std::sqrt(squares / 64000), 2, 0.02);
  }
}

TEST(Simulate, WeightsAreUnitAndWithinTheirFlatness) {
  for (const Index k : {1, 2, 7, 300}) {
    for (const double flatness : {1.0, 2.0}) {
      const Factor factor =
          simulate_tensor({.shape = {300, 300}, .k = {k}, .strengths = {1}, .flatness = flatness})
              .truth.components.at(0)
              .modes.at(0);
      std::vector<double> sizes = factor.weights;
      for (double& size : sizes) size = std::abs(size) * std::sqrt(k);
      EXPECT_NEAR(std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0), k, 1e-9);
      EXPECT_GE(std::ranges::min(sizes), (1 / flatness) - 1e-12);
      EXPECT_LE(std::ranges::max(sizes), flatness + 1e-12);
      EXPECT_TRUE(k < 300 || std::ranges::max(sizes) > 0.8 * flatness);
    }
  }
}

TEST(Simulate, SignsOverlapAndSymmetryAreAsAsked) {
  for (const Index overlap : {0, 3}) {
    const auto simulated = simulate_tensor({.shape = {24, 24, 24},
                                            .k = {8},
                                            .strengths = {3, 2, 1},
                                            .random_signs = false,
                                            .overlap = overlap,
                                            .symmetric_noise = true});
    const auto& spikes = simulated.truth.components;
    EXPECT_EQ(shared_indices(spikes[0].modes[0], spikes[1].modes[0]), overlap);
    EXPECT_EQ(shared_indices(spikes[0].modes[0], spikes[2].modes[0]), 0);
    EXPECT_GT(std::ranges::min(spikes[1].modes[0].weights), 0);
    const Array array = Array::copy_of(simulated.tensor.view);
    for (Index at = 0; at < std::ssize(array.entries); ++at) {
      std::vector<Index> cell = array.cell(at);
      std::ranges::sort(cell);
      ASSERT_EQ(array.entries[at], array.entries[array.offset(cell)]);
    }
  }
}

TEST(Simulate, SpikesShareADenseMode) {
  const auto spikes =
      simulate_tensor({.shape = {20, 30}, .k = {4, all_indices}, .strengths = {3, 2}})
          .truth.components;
  ASSERT_EQ(spikes.size(), 2);
  EXPECT_EQ(shared_indices(spikes[0].modes[0], spikes[1].modes[0]), 0);
  EXPECT_EQ(shared_indices(spikes[0].modes[1], spikes[1].modes[1]), 30);
  EXPECT_NE(spikes[0].modes[1].weights, spikes[1].modes[1].weights);
}

TEST(Simulate, TheSeedAloneDecidesTheArray) {
  const auto entries = [](std::uint64_t seed, int threads) {
    return Array::copy_of(simulate_tensor({.shape = {50, 40, 30},
                                           .k = {3},
                                           .strengths = {9},
                                           .seed = seed,
                                           .control = {.threads = threads}})
                              .tensor.view)
        .entries;
  };
  EXPECT_EQ(entries(1, 1), entries(1, 2));
  EXPECT_NE(entries(1, 1), entries(2, 1));
}

TEST(Simulate, BadOptionsAreNamed) {
  const std::vector<std::pair<SimulateTensorOptions, std::string>> cases{
      {{.shape = {9, 9}, .k = {5}, .strengths = {1, 1}}, "do not fit"},
      {{.shape = {9, 9}, .k = {5}, .strengths = {1e40}}, "strengths total"},
      {{.shape = {9, 9}, .k = {5}, .flatness = 0.5}, "flatness is 0.5"},
      {{.shape = {9, 9}, .k = {5}, .overlap = 6}, "overlap is 6"},
      {{.shape = {9, 8}, .k = {5}, .symmetric_noise = true}, "needs the symmetric model"},
      {{.shape = Shape(3, 100000), .k = {5}}, "GB of memory"},
      {{.shape = Shape(6, 100000), .k = {5}}, "no machine can hold"}};
  for (const auto& test : cases) {
    EXPECT_THAT(rejection([&] { (void)simulate_tensor(test.first); }), HasSubstr(test.second));
  }
}

TEST(Score, PairsClosestFirstAndCountsWhatIsMissing) {
  const Spike first{1, {{{0, 1}, {0.6, 0.8}}}};
  const Spike second{1, {{{4, 5}, {0.6, 0.8}}}};
  const Spike third{1, {{{7, 8}, {0.6, 0.8}}}};
  const Spike near_first{1, {{{1, 2}, {-1, 0}}}};
  const RecoverResult result{
      .components = {{second, {}}, {near_first, {}}}, .shape = {9, 9}, .settings = {}};
  const Score scored = score(result, {{9, 9}, {first, second, third}});
  EXPECT_FALSE(scored.exact);
  EXPECT_EQ(scored.spikes[0].component, 1);
  EXPECT_EQ(scored.spikes[0].overlap, 0.5);
  EXPECT_DOUBLE_EQ(scored.spikes[0].correlation, 0.8);
  EXPECT_TRUE(scored.spikes[1].exact);
  EXPECT_EQ(scored.spikes[2].component, std::nullopt);
  EXPECT_TRUE(score(result, {{9, 9}, {second}}).exact);
  EXPECT_FALSE(score(result, {{9, 9}, {}}).exact);
  EXPECT_THAT(rejection([&] { (void)score(result, {{9, 8}, {}}); }), HasSubstr("9 x 8"));
  EXPECT_THAT(rejection([&] { check_truth({{8, 8}, {third}}, {8, 8}); }),
              HasSubstr("within 0 to 7"));
}

}  // namespace
}  // namespace planted::testing
