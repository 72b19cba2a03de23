#include "planted/limits.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "core/counting.hpp"
#include "limits/choose_t.hpp"
#include "limits/logarithms.hpp"
#include "limits/low_degree.hpp"
#include "limits/search_cost.hpp"
#include "limits/theorems.hpp"
#include "planted/score.hpp"
#include "support/arrays.hpp"
#include "support/priors.hpp"
#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;
using LimitsProgram = Shell;

SpikeProblem cube_problem(Index n, int order, Index k, int sign = 0) {
  return {.order = order, .sizes = {n}, .k = {k}, .sign = sign};
}

LowDegreeNorm norm_for(const SpikeProblem& problem, Prior prior, int degree) {
  Monitor monitor({});
  return {problem, prior, degree, monitor};
}

TEST(LowDegreeNorm, MatchesValuesSummedToFiftyDigits) {
  struct Case {
    Index n;
    int order;
    Index k;
    int degree;
    double snr, exact, bernoulli;
  };
  for (const Case& row : {Case{3, 2, 2, 4, 1, -0.7464069540, -0.5330206747},
                          Case{3, 3, 2, 4, 1.5, -0.4677748983, 1.4551660292},
                          Case{100, 2, 10, 1, 5, -1.3862943611, -1.3862943611},
                          Case{100, 2, 5, 10, 4, -1.0277873427, 0.1414737509},
                          Case{100, 3, 5, 10, 8, 6.4369392175, 14.8397794933},
                          Case{1000, 4, 30, 8, 200, 14.4719098516, 17.0848347057},
                          Case{50, 3, 50, 6, 10, 2.8800580664, 2.8800580664},
                          Case{1'000'000, 2, 100, 200, 30, -6.9663034051, -6.9662733775},
                          Case{1'000'000'000, 5, 1000, 40, 3e6, 107.9042661264, 108.2492003859}}) {
    const SpikeProblem problem = cube_problem(row.n, row.order, row.k);
    const LowDegreeNorm exact = norm_for(problem, Prior::exact, row.degree);
    EXPECT_NEAR(exact.log_advantage(row.snr), row.exact, 1e-8);
    EXPECT_NEAR(exact.log_advantage(exact.threshold()), 0, 1e-9);
    EXPECT_NEAR(norm_for(problem, Prior::bernoulli, row.degree).log_advantage(row.snr),
                row.bernoulli, 1e-8);
  }
}

double advantage_by_enumeration(const std::vector<WeightedVector>& draws, int order, int degree,
                                double snr) {
  double sum = 0;
  for (const WeightedVector& first : draws) {
    for (const WeightedVector& second : draws) {
      const double overlap = std::pow(dot(first.vector, second.vector), order);
      double term = first.chance * second.chance;
      for (int d = 1; d <= degree; ++d) sum += term *= snr * snr * overlap / d;
    }
  }
  return sum;
}

TEST(LowDegreeNorm, MatchesEnumerationOfThePrior) {
  for (const Prior prior : {Prior::exact, Prior::bernoulli}) {
    for (Index k = 1; k <= 4; ++k) {
      for (int order = 2; order <= 6; ++order) {
        EXPECT_NEAR(norm_for(cube_problem(4, order, k), prior, 5).log_advantage(1.3),
                    std::log(advantage_by_enumeration(every_draw(4, k, prior), order, 5, 1.3)),
                    1e-10);
      }
    }
  }
}

TEST(Theorems, GiveKnownValuesAndBracketTheTruth) {
  EXPECT_NEAR(fano_bound(cube_problem(100, 2, 6)).snr_50, 4.417, 1e-3);
  EXPECT_NEAR(fano_bound(cube_problem(60, 3, 6), 4.043).success.value(), 0.5, 1e-3);
  EXPECT_NEAR(all_or_nothing_limit(cube_problem(100, 2, 6)), 6.981, 1e-3);
  const SpikeProblem problem = cube_problem(60, 3, 6);
  EXPECT_NEAR(all_or_nothing_limit(problem), 6.616, 1e-3);
  const double threshold = norm_for(problem, Prior::exact, 4).threshold();
  EXPECT_NEAR(threshold, 7.949, 1e-3);
  // 2^-3 sqrt 4 (6 / 12 (1 + ln(720 / 36 e)))^1.5, below the dense branch's 5^0.75 / 4.
  EXPECT_NEAR(low_degree_closed_form(problem, 4).value(), 0.4583, 1e-4);
  EXPECT_FALSE(low_degree_closed_form(problem, 41));
  EXPECT_GT(SuccessPredictor(problem, {2}, {Contraction::last})
                .chance(guarantees_for(problem, 2).theorem_1_explicit),
            0.99);
  const Guarantees uneven = guarantees_for(problem, 2, 2, 4);
  EXPECT_NEAR(uneven.theorem_1_rate, std::sqrt(2 * std::pow(24, 3) * std::log(60)), 1e-9);
  EXPECT_NEAR(64 * std::pow(2 * uneven.theorem_2_epsilon, 2), 1.0 / 4, 1e-12);
  EXPECT_EQ(guarantees_for(problem, 1, 2, 4).theorem_2_epsilon, 0.5);
}

TEST(Overlaps, CountEveryCandidate) {
  for (const Index k : {17, 5000, 99'983})
    EXPECT_NEAR(log_choose(100'000, k), log_binomial(100'000, k), 1e-9);
  for (const Index n : {12, 14, 1000}) {
    double log_total = log_of_zero;
    for (const OverlapClass& found : overlap_classes(n, 12, 9, 128))
      log_total = log_add(log_total, found.log_count);
    EXPECT_NEAR(log_total, log_binomial(n, 9) + (8 * std::numbers::ln2), 1e-10);
  }
}

TEST(Predictor, MatchesAFineQuadrature) {
  struct Case {
    Index n;
    int order;
    Index t;
    std::array<double, 4> strengths;
  };
  for (const Case& row :
       {Case{100, 2, 1, {33.56, 42.32, 24.33, 31.08}},
        Case{100, 2, 2, {23.73, 29.92, 17.22, 21.91}},
        Case{60, 3, 1, {78.26, 100.04, 48.11, 63.22}}, Case{60, 3, 2, {39.12, 50.02, 23.81, 31.03}},
        Case{40, 2, 3, {17.62, 22.83, 12.90, 16.74}},
        Case{30, 3, 3, {24.01, 31.47, 14.70, 19.51}}}) {
    for (std::size_t column = 0; column < 4; ++column) {
      const SuccessPredictor predictor(cube_problem(row.n, row.order, 6, 1), {row.t},
                                       {column < 2 ? Contraction::last : Contraction::symmetric});
      EXPECT_NEAR(predictor.snr_for(column % 2 == 0 ? 0.5 : 0.9) / row.strengths[column], 1, 1e-3);
    }
  }
}

double success_rate(const Shape& shape, RecoverOptions options, double snr, int runs) {
  options.method = Method::brute_force;
  options.components = 1;
  options.sigma = 1;
  options.control.threads = 1;
  int successes = 0;
  for (options.seed = 0; std::cmp_less(options.seed, runs); ++options.seed) {
    const SimulatedTensor made = simulate_tensor({.shape = shape,
                                                  .k = options.k,
                                                  .strengths = {snr},
                                                  .seed = options.seed,
                                                  .control = options.control});
    successes += score(recover(made.tensor.view, options), made.truth).exact ? 1 : 0;
  }
  return static_cast<double>(successes) / runs;
}

TEST(StatisticalPredictor, ForecastsTheRealSearch) {
  const std::vector<std::pair<Shape, RecoverOptions>> cases{
      {{40, 40}, {.k = {2}, .t = {1}}},
      {{16, 16, 16}, {.k = {5}, .t = {2}, .contraction = Contraction::last}},
      {{24, 24}, {.k = {6}, .t = {4}}},
      {{16, 12, 10}, {.k = {4, 3, 2}, .t = {4, 1, 1}}}};
  for (const auto& [shape, options] : cases) {
    const SuccessPredictor predictor(make_problem(shape, options.k, Model::automatic), options.t,
                                     {options.contraction});
    EXPECT_NEAR(success_rate(shape, options, predictor.snr_for(0.5), 400), 0.5, 0.085);
  }
}

TEST(ChooseT, TakesTheCheapestThatWorks) {
  // The 90% strengths are 63.22 at t = 1, and 31.03 at t = 2.
  const SpikeProblem problem = cube_problem(60, 3, 6);
  EXPECT_EQ(choose_t(problem, {.snr = 64}), std::vector<Index>{1});
  EXPECT_EQ(choose_t(problem, {.snr = 62}), std::vector<Index>{2});
  EXPECT_EQ(choose_t(problem, {.snr = 62, .split = false}), std::vector<Index>{1});
  EXPECT_EQ(choose_t(problem, {.snr = 64, .contraction = Contraction::last}),
            std::vector<Index>{2});
  EXPECT_THAT(rejection([&] { (void)choose_t(problem, {.snr = 5}); }), HasSubstr("beam"));

  const LimitsResult result = limits({.n = 100'000, .order = 2, .k = 300, .snr = 400});
  const SpikeProblem wide = cube_problem(100'000, 2, 300);
  const Index t = choose_t(wide, {.snr = 400})[0];
  EXPECT_EQ(result.cheapest_t, t);
  EXPECT_GE(SuccessPredictor(wide, {t}, {}).chance(400), 0.9);
  EXPECT_LT(SuccessPredictor(wide, {t - 1}, {}).chance(400), 0.9);
}

TEST(ChooseT, SpendsItsBudgetAndNoMore) {
  EXPECT_EQ(choose_t(cube_problem(20, 3, 4), {}), std::vector<Index>{4});
  for (const SpikeProblem& problem :
       {cube_problem(200, 3, 12), make_problem({400, 100, 50}, {12, 8, 6}, Model::general)}) {
    const std::vector<Index> t = choose_t(problem, {});
    EXPECT_LE(log_search_work(problem, t), std::log(work_in_a_few_seconds));
    EXPECT_GT(log_search_work(problem, t), std::log(work_in_a_few_seconds / 200));
  }
}

void expect_finite(const nlohmann::json& value) {
  EXPECT_FALSE(value.is_null());
  if (!value.is_structured()) return;
  for (const nlohmann::json& part : value) expect_finite(part);
}

TEST_F(LimitsProgram, GivesNumbersAtTheExtremes) {
  for (const std::string sizes :
       {"--n 1e9 --order 6 --k 1e9 --snr 0", "--n 1e9 --order 2 --k 1 --snr 1e100",
        "--n 1e12 --order 3 --k 1e8 --snr 5 --degree 1 --spikes 3 --ratio 9",
        "--n 2 --order 2 --k 2 --snr 1 --prior bernoulli"}) {
    const Ran ran = shell("planted limits --json " + sizes);
    ASSERT_EQ(ran.status, 0) << ran.error;
    auto document = nlohmann::json::parse(ran.out);
    EXPECT_EQ(document["brute_force"].back()["t"], document["settings"]["k"]);
    document.erase("cheapest_t");
    expect_finite(document);
  }
}

TEST_F(LimitsProgram, SaysWhatCanBeDone) {
  const std::string command = "planted limits --n 60 --order 3 --k 6 ";
  const Ran ran = shell(command + "--snr 40 -o result.json");
  EXPECT_THAT(ran.out, HasSubstr("48.11"));
  const auto result = nlohmann::json::parse(file("result.json"));
  EXPECT_EQ(result["cheapest_t"], 2);
  EXPECT_GT(result["brute_force"][5]["seconds"], result["brute_force"][2]["seconds"]);
  EXPECT_THAT(shell(command + "--snr 3").out, HasSubstr("Fano's"));
  EXPECT_THAT(shell("planted limits --n 1e9 --order 3 --k 9").out, HasSubstr("GB"));
  for (const char* bad : {"--snr -1", "--degree 0", "--spikes 11", "--ratio 2", "--flatness 0.5"})
    EXPECT_EQ(shell(command + bad).status, 2) << bad;
  EXPECT_EQ(shell("planted limits --n 2.5 --order 3 --k 1").status, 2);
  EXPECT_THAT(shell("planted limits --n 5 --order 3 --k 6").error, HasSubstr("k is 6"));
}

}  // namespace
}  // namespace planted::testing
