#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;
using SweepProgram = Shell;

// The predictor, which is exact at t = 1, needs 24.33 for half of the trials and 31.08 for 90%.
TEST_F(SweepProgram, ThresholdsAgreeWithThePredictor) {
  const std::string sweep =
      "planted sweep tensor --n 100 --order 2 --k 6 --strength 16:40:x1.12 --method brute-force "
      "--trials 500 -o rows.csv";
  EXPECT_THAT(shell(sweep + " --summary first.json").out, HasSubstr("strength for 50%"));
  const auto first = nlohmann::json::parse(file("first.json"));
  EXPECT_NEAR(first["thresholds"][0]["at_50"]["value"], 24.33, 0.6);
  EXPECT_NEAR(first["thresholds"][0]["at_90"]["value"], 31.08, 1.0);

  const auto easier = nlohmann::json::parse(shell(sweep + " --success 'overlap > 0.8' --json").out);
  EXPECT_EQ(easier["trials"]["added"], 0);
  EXPECT_LT(easier["thresholds"][0]["at_50"]["high"], first["thresholds"][0]["at_50"]["low"]);
  EXPECT_THAT(shell(sweep + " --success luck").error, HasSubstr("The outcomes are exact"));
}

TEST_F(SweepProgram, AFullDiskIsReportedAndTheSweepResumes) {
  const std::string sweep =
      "planted sweep tensor --n 8 --k 2 --strength 9 --method spectral --trials 50 -o rows.csv "
      "--json";
  const Ran full = shell("trap '' XFSZ; ulimit -f 2; " + sweep);
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.error, HasSubstr("cannot write rows.csv"));
  EXPECT_GT(nlohmann::json::parse(shell(sweep).out)["trials"]["resumed"], 0);
  EXPECT_EQ(shell("grep -c ',done$' rows.csv; wc -l <rows.csv").out, "50\n51\n");
}

TEST_F(SweepProgram, ACheckpointIsSavedOnTerminationOrItsLossIsReported) {
  const std::string search =
      "planted recover a.npy --k 14 --method brute-force --t 14 --components 1 --checkpoint "
      "state.json --json 2>notice & "
      "while kill -0 $! && ! grep -qs 'will take' notice; do sleep 0.05; done; ";
  EXPECT_EQ(
      shell("planted simulate tensor --n 40 --k 4 -o a.npy; " + search + "kill $!; wait $!").status,
      130);
  EXPECT_GT(nlohmann::json::parse(file("state.json"))["searches"][0]["covered"], 0);

  const Ran lost =
      shell("rm notice; " + search + "rm state.json; mkdir state.json; kill $!; wait $!");
  EXPECT_EQ(lost.status, 2);
  EXPECT_EQ(nlohmann::json::parse(lost.out)["status"], "cancelled");
  EXPECT_THAT(file("notice"), HasSubstr("cannot write state.json"));
}

TEST_F(SweepProgram, TrialsThatRanOutOfTimeAreCounted) {
  const std::string sweep =
      "planted sweep tensor --n 20 --k 3 --strength 10 --trials 2 -o rows.csv";
  EXPECT_THAT(shell(sweep + " --trial-time-limit 1e-9").out, HasSubstr("2 trials ran out of time"));
  EXPECT_EQ(nlohmann::json::parse(shell(sweep + " --json").out)["cells"][0]["timed_out"], 2);
}

TEST_F(SweepProgram, AutomaticTIsTheOneThatLimitsNames) {
  const std::string recover =
      "planted recover a.npy --k 6 --method brute-force --t auto --components 1 --json --snr ";
  ASSERT_EQ(shell("planted simulate tensor --n 60 --k 6 --strength 35 -o a.npy").status, 0);
  EXPECT_EQ(nlohmann::json::parse(
                shell("planted limits --n 60 --order 3 --k 6 --snr 35 --json").out)["cheapest_t"],
            2);
  EXPECT_EQ(nlohmann::json::parse(shell(recover + "35").out)["settings"]["t"][0], 2);
  EXPECT_THAT(shell(recover + "3").error, HasSubstr("no t is predicted"));
}

}  // namespace
}  // namespace planted::testing
