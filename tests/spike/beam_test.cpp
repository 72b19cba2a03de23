#include "spike/beam.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <tuple>

#include "core/parallel.hpp"
#include "planted/score.hpp"
#include "spike/beam_method.hpp"
#include "spike/frontier.hpp"
#include "spike/spectral.hpp"
#include "support/arrays.hpp"
#include "tensor/general_table.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted::testing {
namespace {

Score plant_and_recover(const SimulateTensorOptions& model, double effort = 1) {
  const auto simulated = simulate_tensor(model);
  const RecoverOptions options{
      .k = model.k, .components = static_cast<int>(model.strengths.size()), .effort = effort};
  return score(recover(simulated.tensor.view, options), simulated.truth);
}

int count_exact(SimulateTensorOptions model, int trials, double effort = 1) {
  int exact = 0;
  for (int trial = 0; trial < trials; ++trial, ++model.seed) {
    exact += plant_and_recover(model, effort).exact ? 1 : 0;
  }
  return exact;
}

TEST(Beam, RecoversEveryOrderAndModel) {
  for (const auto& [order, side] : {std::pair(2, 200), {3, 40}, {4, 16}, {5, 10}, {6, 7}}) {
    for (const double strength : {18.0, -18.0}) {
      EXPECT_EQ(count_exact({.shape = Shape(order, side), .k = {4}, .strengths = {strength}}, 2), 2)
          << order;
    }
    Shape shape(order, side);
    shape[0] += 3;
    std::vector<Index> k(order, 2);
    k[1] = 3;
    EXPECT_EQ(count_exact({.shape = shape, .k = k, .strengths = {18}}, 2), 2) << order;
  }
}

TEST(Beam, RecoversUnequalWeights) {
  EXPECT_EQ(count_exact({.shape = {60, 60, 60}, .k = {6}, .strengths = {22}, .flatness = 2}, 5), 5);
  EXPECT_EQ(
      count_exact({.shape = {80, 40, 30}, .k = {6, 5, 4}, .strengths = {40}, .flatness = 2}, 5), 5);
}

TEST(Beam, RecoversLongShortAndDenseModes) {
  EXPECT_EQ(count_exact({.shape = {20000, 6, 5}, .k = {20, 3, 2}, .strengths = {50}}, 2), 2);
  EXPECT_EQ(count_exact({.shape = {1, 50, 1, 30}, .k = {1, 5, 1, 4}, .strengths = {25}}, 2), 2);
  EXPECT_EQ(count_exact(
                {.shape = {200, 12, 9}, .k = {5, all_indices, all_indices}, .strengths = {25}}, 2),
            2);
  EXPECT_EQ(count_exact({.shape = {400, 400}, .k = {150}, .strengths = {100}}, 2), 2);
}

TEST(Beam, DeflationFindsOverlappingSupportsStrongestFirst) {
  for (const std::vector<Index>& k : {std::vector<Index>{8}, {8, 6, 6}}) {
    const Score scored =
        plant_and_recover({.shape = {50, 50, 50}, .k = k, .strengths = {30, 60, 45}, .overlap = 2});
    EXPECT_TRUE(scored.exact);
    EXPECT_EQ(scored.spikes[0].component, 2);
    EXPECT_EQ(scored.spikes[1].component, 0);
  }
}

TEST(Beam, DeflationReachesASpikeAMillionTimesWeaker) {
  EXPECT_TRUE(plant_and_recover({.shape = {40, 40, 40},
                                 .k = {5},
                                 .strengths = {2e7, 20},
                                 .precision = Precision::float64})
                  .exact);
}

TEST(Beam, WideEnoughItEqualsEnumeration) {
  for (const auto& [shape, k] : {std::pair(Shape(2, 12), std::vector<Index>{4}),
                                 {Shape(3, 10), {4}},
                                 {Shape(4, 7), {3}},
                                 {{6, 5, 4}, {2, 3, 2}}}) {
    // Integers, with 127 among them, leave the general model's bytes unrounded.
    Array array = Array::gaussian(shape, 9);
    for (double& entry : array.entries) entry = std::round(30 * entry);
    array.entries[1] = 127;
    const SpikeProblem problem = make_problem(shape, k, Model::automatic);
    std::vector<std::vector<Factor>> choices(k.size());
    for (int factor = 0; factor < problem.factors(); ++factor) {
      choices[factor] = sign_vectors(indices_below(shape[factor]), k[factor]);
    }
    Monitor monitor({});
    Residual residual(array.view());
    residual.measure(monitor);
    const auto plan = plan_beam(problem, 1e9);
    const auto best =
        problem.symmetric()
            ? grow_beam(SymmetricTable(residual, nullptr, monitor), problem, plan, monitor)
            : grow_beam(GeneralTable(residual, monitor), problem, plan, monitor);
    const Spike expected =
        enumerate_best(array, choices, [](double value) { return std::abs(value); });
    EXPECT_EQ(std::abs(array.value(best.at(0))), std::abs(expected.strength)) << describe(shape);
  }
}

TEST(Beam, HingesFollowTheLogLikelihoodRatioOnEveryInstructionSet) {
  const SoftHinge hinge{.level = 2, .reach = 3};
  std::vector<float> values = padded_vector(101);
  std::ranges::fill(values, 1e6F);
  double expected = 0;
  for (int at = 0; at < 101; ++at) {
    values[at] = static_cast<float>(at - 40) / 5;
    EXPECT_NEAR(hinge(values[at]), std::log1p(std::exp(values[at] - 2)), 0.06);
    expected += hinge(values[at]);
  }
  on_every_instruction_set(
      [&] { EXPECT_NEAR(sum_of_hinges(values.data(), hinge, 101), expected, 1e-3); });
}

TEST(Beam, LookingAheadFindsTheSpikeAlikeOnAnyThreads) {
  for (const std::vector<Index>& k : {std::vector<Index>{20}, {16, 16, 16}}) {
    const auto simulated = simulate_tensor({.shape = Shape(3, 90), .k = k, .strengths = {70}});
    const SpikeProblem problem = make_problem(Shape(3, 90), k, Model::automatic);
    Monitor monitor({});
    Residual residual(simulated.tensor.view);
    residual.measure(monitor);
    const auto table = byte_table(residual, problem, monitor);
    const auto plan = plan_beam(problem, 2e6, table->scale());
    std::array<std::vector<std::vector<Factor>>, 2> best;
    for (const int threads : {1, 2})
      with_threads(threads, [&] { best[threads - 1] = grow_beam(*table, problem, plan, monitor); });
    ASSERT_TRUE(plan.back().evidence.has_value());
    EXPECT_EQ(best[0], best[1]);
    EXPECT_EQ(supports(best[0].at(0)), supports(simulated.truth.components[0].modes));
  }
}

TEST(Beam, SizeOneFindsTheLargestEntryThatTheModelAllows) {
  Array array = Array::gaussian({50, 50, 50}, 2);
  array.entries[array.offset(std::vector<Index>{3, 4, 5})] = 9;
  array.entries[array.offset(std::vector<Index>{31, 31, 31})] = -5;
  using Supports = std::vector<std::vector<Index>>;
  EXPECT_EQ(supports(recover(array.view(), {.k = {1}, .components = 1}).components.at(0).modes),
            (Supports{{31}}));
  EXPECT_EQ(
      supports(recover(array.view(), {.k = {1, 1, 1}, .components = 1}).components.at(0).modes),
      (Supports{{3}, {4}, {5}}));
}

TEST(Beam, AKnownSignPassesOverAStrongerSpikeOfTheOther) {
  const auto simulated = simulate_tensor({.shape = {100, 100}, .k = {5}, .strengths = {-60, 25}});
  for (const auto& [sign, spike] :
       {std::pair(Sign::any, 0), {Sign::negative, 0}, {Sign::positive, 1}}) {
    const Component found =
        recover(simulated.tensor.view, {.k = {5}, .components = 1, .sign = sign}).components.at(0);
    EXPECT_EQ(supports(found.modes), supports(simulated.truth.components[spike].modes));
    EXPECT_NEAR(found.strength, simulated.truth.components[spike].strength, 4);
  }
}

TEST(Beam, AHugeEntryThatTheModelCannotTakeHidesNothing) {
  for (const auto& [cell, entry, sign] :
       {std::tuple(std::vector<Index>{0, 1, 2, 3, 4, 5}, 400, Sign::any),
        {{0, 0, 0, 0}, -3000, Sign::positive}}) {
    Array array = Array::gaussian(Shape(cell.size(), 9), 1);
    const Spike spike{30, {{{6, 7, 8}, {0.6, -0.64, 0.48}}}};
    array.add(spike);
    array.entries[array.offset(cell)] = entry;
    const Component found =
        recover(array.view(), {.k = {3}, .components = 1, .sign = sign}).components.at(0);
    EXPECT_EQ(supports(found.modes), supports(spike.modes));
  }
}

TEST(Beam, ASmallNoiseMatrixGetsItsBestPair) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Array array = Array::gaussian({6, 6}, seed);
    const auto at = [&](Index row, Index column) { return array.entries[(6 * row) + column]; };
    double best = 0;
    for (Index first = 0; first < 6; ++first) {
      for (Index second = 0; second < first; ++second) {
        // The larger magnitude of a 2 x 2 block's eigenvalues.
        const double radius = std::hypot(at(first, first) - at(second, second),
                                         at(first, second) + at(second, first));
        best = std::max(best, (std::abs(at(first, first) + at(second, second)) + radius) / 2);
      }
    }
    // Rounding to bytes can swap two pairs that are this close.
    EXPECT_NEAR(
        std::abs(recover(array.view(), {.k = {2}, .components = 1}).components.at(0).strength),
        best, 0.03);
  }
}

TEST(Spectral, StartsNearADenseSpike) {
  const auto simulated = simulate_tensor({.shape = {40, 40, 40}, .k = {40}, .strengths = {40}});
  Monitor monitor({});
  Residual residual(simulated.tensor.view);
  residual.measure(monitor);
  const auto start = spectral_start(SymmetricTable(residual, monitor),
                                    make_problem({40, 40, 40}, {40}, Model::symmetric), monitor);
  EXPECT_GT(std::abs(dot(start.value().at(0), simulated.truth.components[0].modes[0])), 0.95);
}

TEST(Frontier, KeepsTheBestOfEachKeyInOrder) {
  std::vector lists(2, Shortlist(100, lowest_value));
  Index offered = 0;
  for (const auto& [key, value] :
       {std::pair(1U, 5.0F), {2, 9}, {1, 7}, {3, 1}, {4, 7}, {2, 9}, {5, 7}}) {
    lists[offered / 4].offer(
        {{.parent = offered, .index = 0, .score = value, .outlook = 0, .sign = 1}, key});
    ++offered;
  }
  std::vector<Index> kept;
  for (const Member& member : select_members(lists, 3).members) kept.push_back(member.parent);
  EXPECT_EQ(kept, (std::vector<Index>{1, 2, 4}));
}

TEST(Frontier, AShortlistStaysBoundedOnEndlessTies) {
  Shortlist list(10, lowest_value);
  for (std::uint64_t key = 0; key < 1000; ++key)
    list.offer({{0, 0, key == 900 ? 2.0F : 1.0F, 0, 1}, key});
  EXPECT_EQ(list.candidates().size(), 11);
  EXPECT_EQ(list.candidates().back().key, 900);
}

// At these strengths truncated power iteration with 1,000 starts succeeds in under a third of runs.
TEST(StatisticalBeam, FindsSignalsNearTheInformationLimit) {
  EXPECT_GE(count_exact({.shape = {200, 200, 200}, .k = {12}, .strengths = {12}, .seed = 500}, 40),
            32);
  EXPECT_GE(
      count_exact({.shape = {400, 100, 50}, .k = {12, 8, 6}, .strengths = {21}, .seed = 500}, 40),
      30);
}

TEST(StatisticalBeam, SeldomSettlesForTheWeakerOfTwoSpikes) {
  int weaker = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto simulated = simulate_tensor(
        {.shape = {400, 100, 50}, .k = {12, 8, 6}, .strengths = {30, 25}, .seed = seed});
    const auto result = recover(simulated.tensor.view, {.k = {12, 8, 6}, .components = 1});
    weaker += score(result, simulated.truth).spikes[1].component ? 1 : 0;
  }
  EXPECT_LE(weaker, 1);
}

TEST(StatisticalBeam, MoreEffortFindsMore) {
  const SimulateTensorOptions model{.shape = {400, 100, 50}, .k = {12, 8, 6}, .strengths = {20}};
  EXPECT_GE(count_exact(model, 30, 1), count_exact(model, 30, 0.01) + 8);
}

}  // namespace
}  // namespace planted::testing
