#include "planted/sweep.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>
#include <set>
#include <sstream>

#include "planted/certify.hpp"
#include "planted/score.hpp"
#include "support/arrays.hpp"
#include "support/scratch.hpp"
#include "support/thread_team.hpp"
#include "sweep/experiment.hpp"
#include "sweep/rates.hpp"
#include "sweep/row_file.hpp"
#include "verify/cluster_checker.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using NamedRow = std::map<std::string, std::string>;

class Sweep : public ::testing::Test {
 protected:
  [[nodiscard]] SweepOptions small() const {
    return {.grid = {{"n", "10"},
                     {"k", "3"},
                     {"strength", "3,30"},
                     {"method", "diagonal-thresholding,brute-force"},
                     {"t", "1,2"}},
            .trials = 3,
            .rows = scratch.path("rows.csv")};
  }

  /// Without their times.
  [[nodiscard]] std::multiset<NamedRow> rows() const {
    std::istringstream file(contents(scratch.path("rows.csv")));
    std::string header;
    std::getline(file, header);
    std::multiset<NamedRow> all;
    for (std::string line; std::getline(file, line);) {
      std::istringstream columns(header);
      std::istringstream cells(line);
      NamedRow row;
      for (std::string name; std::getline(columns, name, ',');) std::getline(cells, row[name], ',');
      row.erase("seconds");
      all.insert(row);
    }
    return all;
  }

  Scratch scratch;
};

TEST_F(Sweep, EveryRowCanBeRepeatedFromItsColumns) {
  const SweepResult result = sweep(small()).value();
  ASSERT_EQ(rows().size(), 2 * 3 * 3);
  std::map<std::string, std::set<std::string>> seeds;
  Index exact = 0;
  for (NamedRow row : rows()) {
    const std::uint64_t seed = std::stoull(row["seed"]);
    seeds[row["strength"] + row["trial"]].insert(row["seed"]);
    const SimulatedTensor data = simulate_tensor(
        {.shape = Shape(3, 10), .k = {3}, .strengths = {std::stod(row["strength"])}, .seed = seed});
    RecoverOptions options{.k = {3},
                           .method = Method::diagonal_thresholding,
                           .components = 1,
                           .sigma = 1,
                           .seed = seed};
    if (row["method"] == "brute-force") {
      options.method = Method::brute_force;
      options.t = {std::stol(row["t"])};
    }
    const RecoverResult found = recover(data.tensor.view, options);
    EXPECT_EQ(row["exact"], score(found, data.truth).exact ? "1" : "0");
    EXPECT_NEAR(std::stod(row["value"]), found.components[0].strength, 1e-3);
    exact += std::stol(row["exact"]);
  }
  for (const auto& [instance, used] : seeds) EXPECT_EQ(used.size(), 1);
  for (const SweepCell& cell : result.cells) exact -= cell.successes;
  EXPECT_EQ(exact, 0);
}

TEST_F(Sweep, ThreadsAndTeamsGiveTheSameRows) {
  SweepOptions options = small();
  options.control.threads = 1;
  (void)sweep(options);
  const auto expected = rows();
  for (const int size : {1, 3}) {
    std::filesystem::remove(options.rows);
    in_thread_team(size, [&](Team& team) {
      SweepOptions shared = small();
      shared.team = &team;
      EXPECT_EQ(sweep(shared).has_value(), team.rank() == 0);
    });
    EXPECT_EQ(rows(), expected);
  }
}

TEST_F(Sweep, ResumesFromAFileCutAnywhere) {
  SweepOptions options = small();
  options.trials = 1;
  (void)sweep(options);
  const auto expected = rows();
  const std::string whole = contents(options.rows);
  for (std::size_t kept = 0; kept <= whole.size(); kept += kept + 20 < whole.size() ? 13 : 1) {
    (void)scratch.write("rows.csv", whole.substr(0, kept));
    const SweepResult result = sweep(options).value();
    ASSERT_EQ(rows(), expected) << kept;
    const auto whole_lines = std::ranges::count(whole.substr(0, kept + 1), '\n');
    EXPECT_EQ(result.resumed, std::max<Index>(0, whole_lines - 1)) << kept;
  }
}

TEST_F(Sweep, ALargerGridRunsOnlyWhatIsNew) {
  SweepOptions options = small();
  (void)sweep(options);
  options.grid["strength"] = "30.0,12";
  options.grid["order"] = "3";
  options.grid["ratio"] = "1,4";  // Which one spike does not have.
  options.trials = 4;
  const SweepResult result = sweep(options).value();
  EXPECT_EQ(result.resumed, 3 * 3);
  EXPECT_EQ(result.added, 3 * 5);
  EXPECT_EQ(rows().size(), 18 + 15);
}

TEST_F(Sweep, ResumesAFileThatAnotherProgramSaved) {
  (void)sweep(small());
  std::string text = contents(small().rows);
  for (const auto& [from, to] :
       {std::pair{",1,", ",1.0,"}, {",,", ",NA,"}, {"done", "\"done\""}, {"\n", "\r\n"}}) {
    for (auto at = text.find(from); at != std::string::npos;
         at = text.find(from, at + std::string_view(to).size())) {
      text.replace(at, std::string_view(from).size(), to);
    }
  }
  (void)scratch.write("rows.csv", fmt::format("\xEF\xBB\xBF{}", text));
  EXPECT_EQ(sweep(small()).value().resumed, 18);
}

TEST_F(Sweep, LeavesOtherFilesAlone) {
  const auto refusal = [&](const std::string& text) {
    (void)scratch.write("rows.csv", text);
    std::string message = rejection([&] { (void)sweep(small()); });
    EXPECT_EQ(contents(small().rows), text);
    return message;
  };
  (void)sweep(small());
  const std::string whole = contents(small().rows);
  EXPECT_THAT(refusal(whole + "a note\n"), HasSubstr("line 20"));
  EXPECT_THAT(refusal("height,weight\n1,2\n"), HasSubstr("columns are not those"));
  SweepOptions options = small();
  const SweepGrid grid(options);
  const RowFile in_use(options.rows, grid);
  EXPECT_THAT(refusal(whole), HasSubstr("another sweep"));
}

TEST_F(Sweep, ACancelledSweepRecordsNoBrokenTrial) {
  SweepOptions options = small();
  options.control.on_progress = [](const Progress& /*now*/) { return false; };
  EXPECT_EQ(sweep(options).value().status, Status::cancelled);
  EXPECT_TRUE(rows().empty());
}

TEST_F(Sweep, SaysWhatDoesNotApply) {
  SweepOptions options = small();
  options.grid["t"] = "2,4";
  const SweepResult result = sweep(options).value();
  EXPECT_EQ(result.status, Status::done);
  ASSERT_EQ(result.refusals.size(), 1);
  EXPECT_EQ(result.refusals[0].trials, 6);
  EXPECT_EQ(rows().size(), 12);

  std::filesystem::remove(options.rows);
  for (const auto& [name, list, message] :
       std::vector<std::array<std::string, 3>>{{"k", "11", "k is 11"},
                                               {"k", "2.5", "not a whole number"},
                                               {"strength", "9:3", "does not rise"},
                                               {"strength", "1,,2", "not a number"},
                                               {"method", "bean", "not one of beam"},
                                               {"effort", "2", "belongs to beam"},
                                               {"colour", "1", "no parameter"}}) {
    options = small();
    options.grid[name] = list;
    EXPECT_THAT(rejection([&] { (void)sweep(options); }), HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists(options.rows));
  }
}

TEST_F(Sweep, MixturesSucceedOnlyWhenApart) {
  const SweepResult result = sweep({.model = SweepModel::mixture,
                                    .grid = {{"n", "400"}, {"separation", "2,12"}},
                                    .trials = 2,
                                    .rows = scratch.path("rows.csv")})
                                 .value();
  for (NamedRow row : rows()) {
    const bool apart = row["separation"] == "12";
    // The best rule errs on the normal tail beyond half the separation.
    EXPECT_NEAR(std::stod(row["error"]), apart ? 0 : 0.159, apart ? 0.005 : 0.1);
    EXPECT_EQ(row["informative"], apart ? "1" : "0");
    if (apart) {
      EXPECT_GT(std::stod(row["epsilon_2"]), std::stod(row["epsilon_8"]));
    }
  }
  EXPECT_EQ(result.cells.at(0).successes, 0);
  EXPECT_EQ(result.cells.at(1).successes, 2);
}

TEST(SweepValues, RangesAreExpandedAsTyped) {
  const SweepAxis numbers{{"x", "", ""}, AxisKind::number};
  EXPECT_THAT(expand_values(numbers, "0.1:0.4:0.1, 1e1,0.30"),
              ElementsAre("0.1", "0.2", "0.3", "0.4", "10"));
  EXPECT_THAT(expand_values(numbers, "10:20:x1.25"), ElementsAre("10", "12.5", "15.625", "19.531"));
  const SweepAxis counts{{"x", "", ""}, AxisKind::counts, {"auto"}};
  EXPECT_THAT(expand_values(counts, "1:3,auto,12x8xall,10:30:x1.5"),
              ElementsAre("1", "2", "3", "auto", "12x8xall", "10", "15", "23"));
}

/// The largest share outside its main cluster of any large set whose moment of one order is small.
double worst_mixing(std::span<const double> points, std::span<const int> labels, Index least_size,
                    int order, double spread) {
  double worst = 0;
  for (unsigned set = 1; set < 1U << points.size(); ++set) {
    const auto mean_of = [&](const auto& value) {
      double sum = 0;
      for (std::size_t at = 0; at < points.size(); ++at) sum += ((set >> at) & 1U) * value(at);
      return sum / std::popcount(set);
    };
    if (std::popcount(set) < least_size) continue;
    const double mean = mean_of([&](std::size_t at) { return points[at]; });
    if (mean_of([&](std::size_t at) { return std::pow(points[at] - mean, order); }) >
        std::pow(spread, order))
      continue;
    const double share = mean_of([&](std::size_t at) { return labels[at]; });
    worst = std::max(worst, std::min(share, 1 - share));
  }
  return worst;
}

TEST(EpsilonByOrder, BoundsEverySetWithThatOneMoment) {
  int mixed = 0;
  for (int draw = 0; draw < 20; ++draw) {
    Array points = Array::gaussian({12, 1}, draw);
    std::vector<int> labels(12);
    for (int row = 0; row < 12; ++row)
      points.entries[row] += (3 + (draw % 5)) * (labels[row] = row % 2);
    const CertifyOptions options{
        .certificate = {.rivals = Rivals::common, .slack = 1.3, .program_limit = 0}};
    const ClusterClaim claim =
        certify(points.view(), labels, options).certification.value().certificate.claim;
    Monitor monitor({});
    const Rows table(points.view());
    const ByOrder epsilons = ClaimChecker(table, labels, claim, monitor, true).epsilons_by_order();
    for (int at = 0; at < 4; ++at) {
      const double spread = claim.guarantee.spreads[1][at] / std::abs(claim.lines[0].direction[0]);
      const double worst = worst_mixing(points.entries, labels, claim.guarantee.least_sizes[0],
                                        2 * (at + 1), spread);
      EXPECT_LE(worst, epsilons[at] + 1e-12);
      mixed += worst > 0 && epsilons[at] < 0.49 ? 1 : 0;
    }
  }
  EXPECT_GT(mixed, 3);
}

// Newcombe (1998), "Two-sided confidence intervals for the single proportion".
TEST(SuccessRate, IsWilsonsInterval) {
  for (const auto& [successes, trials, low, high] :
       {std::tuple{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0.0, 0.1611}}) {
    EXPECT_NEAR(success_rate(successes, trials).low.value(), low, 1e-4);
    EXPECT_NEAR(success_rate(successes, trials).high.value(), high, 1e-4);
  }
}

TEST(Crossing, AStepLiesBetweenItsNeighbours) {
  const std::vector<RatePoint> step{{1, 0, 20}, {2, 0, 20}, {8, 20, 20}, {16, 20, 20}};
  const SweepEstimate middle = crossing(step, 0.5).value();
  EXPECT_NEAR(middle.value, 4, 0.01);
  EXPECT_NEAR(middle.low.value(), 2, 0.1);
  EXPECT_NEAR(middle.high.value(), 8, 0.4);
  EXPECT_FALSE(crossing(std::span(step).first(2), 0.5));
  EXPECT_FALSE(crossing(std::span(step).last(2), 0.5));
  EXPECT_FALSE(crossing(std::vector<RatePoint>{{1, 20, 20}, {2, 0, 20}}, 0.5));
}

// With 400 trials at each of many strengths, this method reaches 90% at 15.6.
TEST(Crossing, OneMixedPointDoesNotMakeAStep) {
  const std::vector<RatePoint> coarse{
      {3, 0, 20}, {6, 0, 20}, {12, 12, 20}, {24, 20, 20}, {48, 20, 20}};
  EXPECT_NEAR(crossing(coarse, 0.9).value().value, 15.6, 1.5);
}

TEST(StatisticalCrossing, IntervalsCoverTheTruthOfAnotherCurve) {
  std::mt19937_64 engine(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): tests repeat.
  std::normal_distribution<double> log_needed(std::log(20), 0.2);
  constexpr int repeats = 300;
  std::array covered{0, 0};
  for (int repeat = 0; repeat < repeats; ++repeat) {
    std::vector<RatePoint> points;
    for (int step = 0; step < 9; ++step) {
      RatePoint& point = points.emplace_back(RatePoint{10 * std::pow(1.2, step), 0, 25});
      for (int trial = 0; trial < 25; ++trial)
        point.successes += log_needed(engine) < std::log(point.signal) ? 1 : 0;
    }
    for (const auto& [at, rate, truth] :
         {std::tuple{0, 0.5, 20.0}, {1, 0.9, 20 * std::exp(0.2 * 1.28155)}}) {
      const SweepEstimate found = crossing(points, rate).value();
      covered[at] +=
          found.low.value_or(0) <= truth && truth <= found.high.value_or(INFINITY) ? 1 : 0;
    }
  }
  for (const int count : covered) EXPECT_NEAR(count, 0.95 * repeats, 0.04 * repeats);
}

}  // namespace
}  // namespace planted::testing
