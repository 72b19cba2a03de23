#include "core/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/arrays.hpp"

namespace planted::testing {
namespace {

std::vector<float> normals(RandomKey key, Index first, Index count) {
  std::vector<float> draws(count);
  fill_normal(key, first, draws);
  return draws;
}

TEST(Normal, FollowsTheNormalLawIntoItsTails) {
  constexpr Index count = 2'000'000;
  const auto draws = normals({1, Purpose::split}, 0, count);
  for (const double level : {-4.0, -3.0, -2.0, -1.0, -0.1, 0.0, 0.5, 1.5, 3.0, 4.0}) {
    const double chance = std::erfc(level / std::numbers::sqrt2) / 2;
    const auto above = std::ranges::count_if(draws, [&](float draw) { return draw > level; });
    EXPECT_NEAR(above, chance * count, 4 * std::sqrt(count * chance * (1 - chance))) << level;
  }
}

TEST(Normal, NeighboursSeedsAndPurposesAreUncorrelated) {
  constexpr Index count = 200'000;
  const auto draws = normals({1, Purpose::split}, 0, count);
  std::vector others{normals({2, Purpose::split}, 0, count),
                     normals({1, Purpose::planted_noise}, 0, count),
                     normals({1, Purpose::split}, Index{1} << 38U, count)};
  for (const Index lag : {1, 16, 32, 64})
    others.push_back(normals({1, Purpose::split}, lag, count));
  for (const auto& other : others) {
    const double sum = std::inner_product(draws.begin(), draws.end(), other.begin(), 0.0);
    EXPECT_LT(std::abs(sum), 4 * std::sqrt(count));
  }
}

TEST(Normal, ADrawDependsOnItsPositionAlone) {
  const auto whole = normals({7, Purpose::split}, 0, 500);
  on_every_instruction_set([&] {
    for (const auto& [first, count] : {std::pair(0, 1), {63, 2}, {5, 300}, {128, 64}, {499, 1}}) {
      const auto part = normals({7, Purpose::split}, first, count);
      for (int at = 0; at < count; ++at) EXPECT_NEAR(part[at], whole[first + at], 1e-5);
    }
  });
}

TEST(RandomStream, DistinctDrawsAreAUniformShuffle) {
  RandomStream random({3, Purpose::starts});
  std::array<std::array<int, 5>, 5> counts{};
  for (int trial = 0; trial < 10000; ++trial) {
    const auto drawn = random.distinct(5, 5);
    ASSERT_TRUE(std::ranges::is_permutation(drawn, indices_below(5)));
    for (int place = 0; place < 5; ++place) ++counts[place][drawn[place]];
  }
  for (const auto& place : counts) {
    for (const int count : place) EXPECT_NEAR(count, 2000, 160);
  }
}

}  // namespace
}  // namespace planted::testing
