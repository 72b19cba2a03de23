#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using SparsePcaProgram = Shell;

TEST_F(SparsePcaProgram, FindsWhatWasSimulatedAndSavesScores) {
  const Ran ran = shell(
      "planted simulate samples --n 300 --d 40 --k 4 --strength 8,4 -o data.csv && planted "
      "sparse-pca data.csv --k 4 --components 2 --truth data.truth.json --scores scores.csv -o "
      "result.json");
  ASSERT_EQ(ran.status, 0) << ran.error;
  EXPECT_THAT(ran.out, HasSubstr("Proved optimal"));
  const auto result = nlohmann::json::parse(file("result.json"));
  const auto support =
      nlohmann::json::parse(file("data.truth.json"))["components"][0]["modes"][0]["support"];
  EXPECT_EQ(result["format"], "planted.sparse-pca");
  EXPECT_EQ(result["score"]["exact"], true);
  EXPECT_EQ(result["components"][0]["support"], support);
  EXPECT_EQ(result["components"][0]["names"][0], support[0].dump().insert(0, 1, 'x'));
  EXPECT_THAT(file("scores.csv"), StartsWith("component_0,component_1\n"));
  EXPECT_EQ(std::ranges::count(file("scores.csv"), '\n'), 301);
}

TEST_F(SparsePcaProgram, ChoosesVariablesOfANamedTriangularCovariance) {
  ASSERT_EQ(
      shell(R"(printf ',a,b,c,d\na,1,,,\nb,0.9,1,,\nc,0,0,1,\nd,0,0,-0.5,1\n' >r.csv)").status, 0);
  const auto first = [&](const std::string& options) {
    const Ran ran = shell("planted sparse-pca r.csv --covariance --k 2 --json " + options);
    EXPECT_EQ(ran.status, 0) << ran.error;
    return nlohmann::json::parse(ran.out)["components"][0];
  };
  EXPECT_NEAR(first("")["variance"], 1.9, 1e-12);
  const auto without = first("--ignore b");
  EXPECT_NEAR(without["variance"], 1.5, 1e-12);
  EXPECT_EQ(without["names"], (std::vector<std::string>{"c", "d"}));
  EXPECT_EQ(without["positions"], (std::vector{3, 4}));
  EXPECT_EQ(first("--columns d,a,c")["support"], (std::vector{0, 2}));
}

TEST_F(SparsePcaProgram, ReportsAGapAndRefusesWhatCannotWork) {
  ASSERT_EQ(shell("planted simulate samples --n 60 --d 90 --k 1 -o noise.npy").status, 0);
  EXPECT_THAT(shell("planted sparse-pca noise.npy --k 15 --nodes 10").out, HasSubstr("a gap of"));
  for (const auto& [options, message] : {std::pair("--covariance", "must be square"),
                                         {"--scores noise.npy", "would overwrite"},
                                         {"--ignore 0 --truth noise.truth.json", "89 variables"}}) {
    const Ran ran = shell(std::string("planted sparse-pca noise.npy --k 2 ") + options);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.error, HasSubstr(message));
  }
}

}  // namespace
}  // namespace planted::testing
