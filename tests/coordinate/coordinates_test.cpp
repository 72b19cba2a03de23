#include "planted/coordinates.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "planted/error.hpp"
#include "planted/score.hpp"
#include "planted/simulate_hypergraph.hpp"

namespace planted::testing {
namespace {

using Members = std::vector<Index>;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;

Members run_of(Index first, Index count) {
  Members members(count);
  std::iota(members.begin(), members.end(), first);
  return members;
}

void add_edge(Hypergraph& graph, const Members& nodes) {
  graph.members.insert(graph.members.end(), nodes.begin(), nodes.end());
  graph.ends.push_back(std::ssize(graph.members));
}

void add_clique(Hypergraph& graph, const Members& nodes, int size) {
  for (unsigned mask = 0; mask < 1U << nodes.size(); ++mask) {
    if (std::popcount(mask) != size) continue;
    Members edge;
    for (unsigned at = 0; at < nodes.size(); ++at) {
      if ((mask >> at) % 2 == 1) edge.push_back(nodes[at]);
    }
    add_edge(graph, edge);
  }
}

Hypergraph loose_triples() { return simulate_hypergraph({.n = 300, .seed = 5}).hypergraph; }

std::vector<Members> node_sets(const RecoverResult& result) {
  std::vector<Members> sets;
  sets.reserve(result.components.size());
  for (const Component& found : result.components) sets.push_back(found.modes[0].support);
  return sets;
}

/// Signed heavy-tailed entries. With `skew` above 1, low indices have more of them.
CoordinateTensor scattered_entries(const Shape& shape, int count, double skew, std::uint64_t seed) {
  RandomStream random({.seed = seed, .purpose = Purpose::planted_noise});
  CoordinateTensor tensor{.shape = shape};
  for (int entry = 0; entry < count; ++entry) {
    for (const Index side : shape)
      tensor.indices.push_back(side * std::pow(random.uniform(), skew));
    tensor.values.push_back(random.sign() / std::sqrt(1 - random.uniform()));
  }
  return tensor;
}

/// A full cube of side 6, with signs that alternate in its first mode.
void add_cube(CoordinateTensor& tensor, std::array<std::uint32_t, 3> corner, double value) {
  for (std::uint32_t cell = 0; cell < 216; ++cell) {
    tensor.indices.insert(tensor.indices.end(), {corner[0] + (cell % 6), corner[1] + (cell / 6 % 6),
                                                 corner[2] + (cell / 36)});
    tensor.values.push_back(cell % 2 == 0 ? value : -value);
  }
}

TEST(Hypergraphs, FindThePlantedSetBesideHubs) {
  for (const int order : {2, 3, 4}) {
    const auto planted = simulate_hypergraph(
        {.n = 400, .order = order, .k = 14, .inside = order == 2 ? 1 : 0.4, .hubs = 4});
    for (const Members& k : {Members{}, Members{14}}) {
      const RecoverResult result = recover(planted.hypergraph, {.k = k});
      ASSERT_EQ(result.components.size(), 1) << order;
      EXPECT_TRUE(score(result, planted.truth).exact) << order;
      EXPECT_EQ(result.components[0].strength, planted.truth.components[0].strength);
      EXPECT_EQ(result.ending, Ending::not_significant);
    }
  }
}

TEST(Hypergraphs, EveryTestAndThreadCountAgrees) {
  const auto planted = simulate_hypergraph({.n = 80, .k = 10, .density = 0.003});
  for (const RecoverOptions& options :
       {RecoverOptions{}, RecoverOptions{.test = SignificanceTest::holdout},
        RecoverOptions{.effort = 0.1, .test = SignificanceTest::permutation, .permutations = 19}}) {
    RecoverOptions serial = options;
    serial.control.threads = 1;
    const RecoverResult result = recover(planted.hypergraph, options);
    ASSERT_TRUE(score(result, planted.truth).exact);
    const RecoverResult again = recover(planted.hypergraph, serial);
    ASSERT_EQ(node_sets(again), node_sets(result));
    EXPECT_EQ(again.components[0].significance.log_p_value,
              result.components[0].significance.log_p_value);
  }
}

TEST(Hypergraphs, RepeatsAndFacesAreNoBlock) {
  Hypergraph graph = loose_triples();
  for (int repeat = 0; repeat < 500; ++repeat) add_edge(graph, {1, 2, 3});
  for (int size = 2; size <= 9; ++size) add_clique(graph, run_of(20, 9), size);
  EXPECT_THAT(node_sets(recover(graph)), ::testing::IsEmpty());
  add_clique(graph, run_of(50, 8), 3);
  add_edge(graph, run_of(45, 30));
  EXPECT_THAT(node_sets(recover(graph)), UnorderedElementsAre(run_of(50, 8)));
}

TEST(Hypergraphs, SeparateSetsThatOverlap) {
  Hypergraph graph = loose_triples();
  add_clique(graph, run_of(10, 10), 3);
  add_clique(graph, run_of(15, 10), 3);
  EXPECT_THAT(node_sets(recover(graph)), UnorderedElementsAre(run_of(10, 10), run_of(15, 10)));
}

TEST(Hypergraphs, FindHeavierEdgesInADenseArray) {
  constexpr Index side = 30;
  std::vector<float> entries(side * side * side);
  fill_normal({.seed = 1, .purpose = Purpose::planted_noise}, 0, entries);
  for (Index cell = 0; cell < 512; ++cell) {
    entries[(((cell / 64 * side) + (cell / 8 % 8)) * side) + (cell % 8)] += 1;
  }
  const Hypergraph graph = to_hypergraph({entries.data(), {side, side, side}});
  EXPECT_EQ(graph.ends.size(), 4060);
  EXPECT_THAT(node_sets(recover(graph)), UnorderedElementsAre(run_of(0, 8)));
}

TEST(CoordinateTensors, ListedSubsetsAreAHypergraphAndAllOrdersAreSymmetric) {
  const auto planted = simulate_hypergraph({.n = 100, .k = 8});
  CoordinateTensor once{planted.truth.shape, planted.hypergraph.members,
                        std::vector<double>(planted.hypergraph.ends.size(), 1)};
  const RecoverResult chosen = recover(once);
  EXPECT_TRUE(chosen.model_chosen && chosen.settings.model == Model::hypergraph);
  EXPECT_TRUE(score(chosen, planted.truth).exact);
  CoordinateTensor all{.shape = once.shape};
  for (std::size_t at = 0; at < once.indices.size(); at += 3) {
    const auto edge = std::span(once.indices).subspan(at, 3);
    for (bool more = true; more; more = std::ranges::next_permutation(edge).found) {
      all.indices.insert(all.indices.end(), edge.begin(), edge.end());
      all.values.push_back(1);
    }
  }
  EXPECT_EQ(recover(all).settings.model, Model::symmetric);
  EXPECT_EQ(node_sets(recover(all)), node_sets(chosen));
  EXPECT_NEAR(recover(all, {.model = Model::hypergraph}).components.at(0).strength, 56, 1e-9);
}

TEST(CoordinateTensors, FitSignedBlocksOnHugeSides) {
  CoordinateTensor tensor = scattered_entries({4'000'000'000, 300, 200}, 5000, 1, 1);
  add_cube(tensor, {3'000'000'000, 10, 20}, 40);
  add_cube(tensor, {7, 13, 23}, 20);
  const double squares = std::inner_product(tensor.values.begin() + 1, tensor.values.end(),
                                            tensor.values.begin() + 1, 0.0);
  tensor.values[0] = std::nan("");
  for (const Members& k : {Members{}, Members{6}, Members{6, all_indices, 6}}) {
    const RecoverResult result = recover(tensor, {.k = k});
    ASSERT_THAT(node_sets(result), UnorderedElementsAre(run_of(3'000'000'000, 6), run_of(7, 6)));
    const Component strong = std::ranges::max(result.components, {}, &Component::strength);
    EXPECT_NEAR(strong.strength, 40 * std::sqrt(216), 1e-6);
    EXPECT_NEAR(strong.variance_share, 40 * 40 * 216 / squares, 1e-6);
    EXPECT_EQ(strong.modes[1].support, k.size() == 3 ? run_of(0, 300) : run_of(10, 6));
    EXPECT_EQ(result.missing, 1);
  }
}

TEST(CoordinateTensors, OneKOnACubeIsSymmetric) {
  CoordinateTensor tensor = scattered_entries({200, 200, 200}, 3000, 1, 2);
  add_cube(tensor, {40, 40, 40}, 3);
  const RecoverResult result = recover(tensor, {.k = {6}});
  ASSERT_THAT(node_sets(result), UnorderedElementsAre(run_of(40, 6)));
  EXPECT_EQ(result.components[0].modes.size(), 1);
  EXPECT_EQ(recover(tensor).settings.model, Model::general);
}

TEST(CoordinateTensors, ListAsManyAsAskedAndStopWhenCancelled) {
  const CoordinateTensor noise = scattered_entries({90, 80, 70}, 2000, 1, 3);
  const RecoverResult forced = recover(noise, {.k = {4}, .components = 3});
  ASSERT_EQ(forced.components.size(), 3);
  EXPECT_GT(forced.components[0].significance.p_value(), 0.05);
  const Control cancel{.on_progress = [](const Progress& /*progress*/) { return false; }};
  const RecoverResult stopped = recover(noise, {.control = cancel});
  EXPECT_TRUE(stopped.status == Status::cancelled && stopped.ending == Ending::stopped);
}

TEST(CoordinateTensors, RefuseWhatTheyCannotHonour) {
  const auto refuses = [](const auto& data, const RecoverOptions& options, const char* words) {
    EXPECT_THAT([&] { (void)recover(data, options); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refuses(scattered_entries({9000, 9000, 9000}, 99, 1, 4), {.center = {0}}, "needs the dense");
  refuses(CoordinateTensor{{90, 90}, {1, 90}, {1}}, {}, "index 90 in mode 1");
  refuses(CoordinateTensor{{90, 90}, {2, 2, 2, 2}, {1, -1}}, {}, "zero or missing");
  refuses(loose_triples(), {.sigma = 1}, "does not apply to a hypergraph");
  refuses(loose_triples(), {.k = {2}}, "smallest edge has 3");
  refuses(Hypergraph{5, {0, 1}, {3}}, {}, "must ascend");
}

TEST(SimulatedHypergraphs, HaveDistinctEdgesAtTheirDensity) {
  EXPECT_EQ(simulate_hypergraph({.n = 12, .density = 1, .hubs = 2}).hypergraph.ends.size(), 220);
  const Hypergraph graph =
      simulate_hypergraph({.n = 100'000, .order = 5, .density = 1e-19}).hypergraph;
  EXPECT_NEAR(graph.ends.size(), 8333, 400);
  EXPECT_EQ(std::ranges::max(graph.members), 99'999);
  EXPECT_NEAR(std::set(graph.members.begin(), graph.members.end()).size(), 34'075, 1500);
}

TEST(StatisticalCoordinates, NoiseSeldomListsAnything) {
  int hypergraphs = 0;
  int tensors = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto drawn = simulate_hypergraph({.n = 100, .hubs = 2, .power_law = 2.5, .seed = seed});
    hypergraphs += recover(drawn.hypergraph).components.empty() ? 0 : 1;
    tensors += recover(scattered_entries({60, 50, 40}, 1500, 3, seed)).components.empty() ? 0 : 1;
  }
  EXPECT_LE(hypergraphs, 2);
  EXPECT_LE(tensors, 2);
}

TEST(Hypergraphs, EqualOverlappingSetsAreKeptApart) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Hypergraph graph = simulate_hypergraph({.n = 300, .seed = seed}).hypergraph;
    add_clique(graph, run_of(0, 10), 3);
    add_clique(graph, run_of(8, 10), 3);
    EXPECT_THAT(node_sets(recover(graph)), UnorderedElementsAre(run_of(0, 10), run_of(8, 10)));
  }
}

TEST(Hypergraphs, OneTriangleOfAnArrayGivesTheWholeWeights) {
  for (const double other : {0.0, 3.0, std::nan("")}) {
    const std::array entries{9.0, 3.0, other, 9.0};
    EXPECT_EQ(to_hypergraph({entries.data(), {2, 2}}).weights, std::vector{3.0});
  }
}

TEST(CoordinateBlocks, ABlockThatTheConstraintsRuleOutIsNotListed) {
  CoordinateTensor tensor = scattered_entries({200, 190, 180}, 5000, 1, 1);
  add_cube(tensor, {10, 20, 30}, 5);
  for (double& value : std::span(tensor.values).last(216)) value = -5;
  EXPECT_EQ(recover(tensor, {.nonnegative = {0, 1}}).components.size(), 1);
  EXPECT_TRUE(recover(tensor, {.nonnegative = {all_indices}}).components.empty());
}

}  // namespace
}  // namespace planted::testing
