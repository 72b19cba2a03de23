#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

class RecoverProgram : public Shell {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell("planted simulate tensor --n 60 --k 6 --strength 30 -o a.npy").status, 0);
  }
};

TEST_F(RecoverProgram, RecoversWhatItPlanted) {
  const Ran summary = shell("planted recover a.npy --k 6 --truth a.truth.json -o result.json");
  EXPECT_EQ(summary.status, 0);
  EXPECT_THAT(summary.out, HasSubstr("60 x 60 x 60, symmetric model"));
  EXPECT_THAT(summary.out, HasSubstr("exact support"));
  EXPECT_EQ(summary.error, "");
  const Json saved = Json::parse(file("result.json"));
  EXPECT_EQ(saved["components"][0]["modes"][0]["support"],
            Json::parse(file("a.truth.json"))["components"][0]["modes"][0]["support"]);
  EXPECT_EQ(saved["score"]["exact"], true);
  EXPECT_EQ(Json::parse(shell("planted recover a.npy --k 6 --json").out)["components"],
            saved["components"]);
  EXPECT_EQ(shell("planted recover a.npy --k 6 --quiet").out, "");
}

TEST_F(RecoverProgram, WithNoOptionsItReportsEachChoiceByName) {
  const std::string command =
      "seq -f '=g%g' 0 59 >names.txt; planted recover a.npy --names names.txt";
  const Json truth = Json::parse(file("a.truth.json"))["components"][0]["modes"][0]["support"];
  const std::string name = fmt::format("=g{}", truth[0].dump());
  const std::string summary = shell(command).out;
  for (const std::string& part : {name, std::string("symmetric model (chosen)"),
                                  std::string("k = 6"), std::string("calibrated")}) {
    EXPECT_THAT(summary, HasSubstr(part));
  }
  const Json document = Json::parse(shell(command + " --json").out);
  EXPECT_EQ(document["chosen"], Json::parse(R"({"model": true, "k": true, "components": true})"));
  EXPECT_EQ(document["ending"], "not_significant");
  ASSERT_EQ(document["components"].size(), 1);
  const Json& component = document["components"][0];
  EXPECT_EQ(component["modes"][0]["support"], truth);
  EXPECT_EQ(component["modes"][0]["names"][0], name);
  EXPECT_DOUBLE_EQ(component["p_value"], std::exp(component["log_p_value"].get<double>()));
  EXPECT_NEAR(component["variance_share"], 900.0 / (216000 + 900), 5e-4);
}

TEST_F(RecoverProgram, ReadsEdgeListsAndShowsTheirNodesByName) {
  const Ran outcome = shell(
      "planted simulate hypergraph --n 300 --k 10 --hubs 3 -o e.txt -q; sed -E 's/([0-9]+)/n\\1/g' "
      "e.txt >named.txt; "
      "planted recover named.txt --json");
  const Json document = Json::parse(outcome.out);
  EXPECT_EQ(document["settings"]["model"], "hypergraph");
  ASSERT_EQ(document["components"].size(), 1);
  std::set<std::string> expected;
  const Json truth = Json::parse(file("e.truth.json"));
  for (const Json& node : truth["components"][0]["modes"][0]["support"])
    expected.insert(fmt::format("n{}", node.dump()));
  EXPECT_EQ(document["components"][0]["modes"][0]["names"].get<std::set<std::string>>(), expected);
}

TEST_F(RecoverProgram, AFullCoordinateFileGivesTheDenseAnswer) {
  const std::string dense = shell(
                                "planted simulate tensor --shape 12,10,8 --k 3,3,2 --strength 30 "
                                "--dtype float64 -o d.npy -q; planted recover d.npy --json")
                                .out;
  const std::string listed = shell(
                                 "tail -c 7680 d.npy | od -An -v -w8 -tf8 | "
                                 "awk '{ n = NR - 1; print int(n / 80) + 1, int(n / 8) % 10 + 1, n "
                                 "% 8 + 1, $1 }' >d.tns; planted recover d.tns --json")
                                 .out;
  ASSERT_EQ(Json::parse(dense)["components"].size(), 1);
  EXPECT_EQ(Json::parse(listed)["components"], Json::parse(dense)["components"]);
}

TEST_F(RecoverProgram, FindingNothingIsDone) {
  const Ran outcome =
      shell("planted simulate tensor --shape 20,15,10 --k 1 -o b.npy -q; planted recover b.npy");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Nothing found"));
}

TEST_F(RecoverProgram, PassesEveryOptionOn) {
  const Json truth = Json::parse(
      shell("planted simulate tensor --shape 12x12 --k 3 --strength -90,80 --sigma 0.5 --flatness "
            "1.5 "
            "--positive --overlap 1 --symmetric-noise --dtype float64 --seed 010 -o b.x --json")
          .out);
  EXPECT_EQ(truth["settings"],
            Json::parse(R"({"model": "symmetric", "k": [3], "strengths": [-90, 80],
      "sigma": 0.5, "flatness": 1.5, "random_signs": false, "overlap": 1, "symmetric_noise": true,
      "dtype": "float64", "seed": 10})"));
  EXPECT_EQ(Json::parse(file("b.truth.json")), truth);
  EXPECT_EQ(Json::parse(
                shell("planted recover a.npy --k '6, all,5' --components 2 --effort 0.1 --sigma 2 "
                      "--seed 4 --threads 1 --time-limit 500 --json --alpha 0.5 --test permutation "
                      "--permutations 2 "
                      "--nonnegative 2,0 --center 1 --scale all")
                    .out)["settings"],
            Json::parse(R"({"model": "general", "method": "beam", "k": [6, 60, 5], "components": 2,
                "sign": "any", "sigma": 2, "seed": 4, "time_limit": 500, "effort": 0.1,
                "alpha": 0.5, "test": "permutation", "permutations": 2, "nonnegative": [0, 2],
                "center": [1], "scale": [0, 1, 2]})"));
  const Json exact =
      Json::parse(shell("planted recover a.npy --k 6 --method brute-force --t 2 --no-split "
                        "--contraction last --sign positive --json")
                      .out)["settings"];
  EXPECT_EQ(exact["t"], Json({2}));
  EXPECT_EQ(exact["split"], false);
  EXPECT_EQ(exact["contraction"], "last");
  EXPECT_EQ(exact["sign"], "positive");
}

TEST_F(RecoverProgram, BadInputGetsOneLineAndStatusTwo) {
  for (const auto& [command, message] : std::vector<std::pair<std::string, std::string>>{
           {"planted recover a.npy --k 61", "k is 61"},
           {"planted recover a.npy --k 2.5", "'2.5' is not a whole number"},
           {"planted recover a.npy --k 2 --seed=-1", "'-1' is not a whole number"},
           {"planted recover a.npy --k 2 --sigma ''", "a number is needed"},
           {"planted recover a.npy --method brute-force", "brute force needs k"},
           {"echo a >n; planted recover a.npy --names n", "n: it has 1 names"},
           {"seq 60 >n; planted recover a.npy --names n -o n", "would overwrite"},
           {"planted recover a.npy --k 2 --method magic", "magic"},
           {"planted recover a.npy --k 2 --truth a.npy", "not a truth file"},
           {"planted recover a.npy --k 2 -o absent/out.json", "cannot write absent/out.json"},
           {"planted recover a.npy --k 2 --json >/dev/full", "standard output"},
           {"head -c 999 a.npy >cut.npy; planted recover cut.npy --k 2",
            "cut.npy: it is truncated"},
           {"planted recover \"$(printf 'a\\nb\\033')\" --k 2", "cannot read a?b?"},
           {"planted simulate tensor --k 2 -o c.npy", "--shape or --n is required"},
           {"planted simulate tensor --n 5 --k 2 --model hypergraph -o c.npy",
            "not in {auto,symmetric,general}"},
           {"planted simulate tensor --n 5 --order 9 --k 2 -o c.npy", "order 9"}}) {
    const Ran outcome = shell(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_EQ(outcome.out, "") << command;
    EXPECT_THAT(outcome.error, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << command;
  }
}

TEST_F(RecoverProgram, NoOutputReplacesAnInputOrDamagesAnOldResult) {
  const std::string before = file("a.npy");
  EXPECT_THAT(shell("ln -s a.npy link; planted recover a.npy --k 6 -o link").error,
              HasSubstr("overwrite"));
  EXPECT_THAT(shell("planted recover a.npy --k 6 --truth a.truth.json -o ./a.truth.json").error,
              HasSubstr("overwrite"));
  const Ran full =
      shell("trap '' XFSZ; ulimit -f 50; planted simulate tensor --n 50 --k 2 -o a.npy");
  EXPECT_EQ(full.status, 2);
  EXPECT_EQ(file("a.npy"), before);
  EXPECT_EQ(shell("ls -A | grep part").out, "");
}

TEST_F(RecoverProgram, ALongSearchIsAnnouncedAndCtrlCReturnsItsBest) {
  const Ran outcome = shell(
      "planted recover a.npy --k 14 --method brute-force --t 14 --components 1 --json 2>notice & "
      "for try in $(seq 600); do grep -qs 'will take' notice && break; sleep 0.1; done; "
      "kill -INT $!; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(file("notice"), HasSubstr("exact search will take"));
  const Json document = Json::parse(outcome.out);
  EXPECT_EQ(document["status"], "cancelled");
  EXPECT_EQ(document["components"][0]["search"]["exact"], false);
}

TEST_F(RecoverProgram, ATimeLimitSaysThatTheSearchIsNotExact) {
  const Ran outcome = shell(
      "planted recover a.npy --k 14 --method brute-force --t 14 --components 1 --time-limit 0.1");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("not exact"));
  EXPECT_THAT(outcome.out, HasSubstr("Out of time"));
}

}  // namespace
}  // namespace planted::testing
