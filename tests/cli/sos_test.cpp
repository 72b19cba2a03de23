#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

class SosProgram : public Shell {
 protected:
  void SetUp() override { ASSERT_EQ(shell("cp '" PLANTED_EXAMPLES "'/*/*.txt .").status, 0); }
};

TEST_F(SosProgram, ProvesABoundThatVerifyAccepts) {
  const Ran solved = shell(
      "planted sos three_minimizers.txt --degree 4 --certificate proof.json -o result.json "
      "--evaluate 'x + 0*y'");
  EXPECT_EQ(solved.status, 0);
  EXPECT_THAT(solved.out, HasSubstr("Proved: the minimum is at least -2.\nFound 3 minimizers with "
                                    "value -2:\n  x = 1, y = 2\n"));
  const auto result = nlohmann::json::parse(file("result.json"));
  EXPECT_EQ(result["outcome"], "proven_bound");
  EXPECT_EQ(result["bound"], -2);
  EXPECT_EQ(result["bound_exact"], "-2/1");
  EXPECT_EQ(result["minimizers"].size(), 3);
  EXPECT_EQ(result["settings"]["degree"], 4);
  EXPECT_NEAR(result["evaluations"][0]["value"].get<double>(), 1.5, 0.5);

  const Ran checked = shell("planted verify proof.json three_minimizers.txt");
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.out, HasSubstr("Accepted: the minimum is at least -2."));
  EXPECT_EQ(shell("planted verify proof.json camel.txt").status, 1);
  const Ran tampered = shell(
      R"(sed 's|"bound_exact":"-2/1"|"bound_exact":"-1/1"|' proof.json >false.json; planted verify false.json three_minimizers.txt --json)");
  EXPECT_EQ(tampered.status, 1);
  EXPECT_EQ(nlohmann::json::parse(tampered.out)["accepted"], false);
  EXPECT_EQ(shell("planted verify result.json three_minimizers.txt").status, 2);
}

TEST_F(SosProgram, ProvesAClaimFromTheConstraints) {
  const Ran proved = shell(
      "planted sos motzkin_disc.txt --prove 'x*y <= 1' --certificate proof.json --show-proof");
  EXPECT_THAT(proved.out, HasSubstr("-x*y + 1\n  = 1/2*(x - y)^2\n  + 1/2*(-x^2 - y^2 + 2)\n"));
  EXPECT_THAT(shell("planted verify proof.json motzkin_disc.txt").out,
              HasSubstr("Accepted: -x*y + 1 >= 0 wherever the constraints hold."));

  const Ran failed = shell(
      "planted sos motzkin_disc.txt --prove 'x*y <= 0.9' --certificate none.json && test ! -e "
      "none.json");
  EXPECT_EQ(failed.status, 0);
  EXPECT_THAT(failed.out, HasSubstr("The claim fails by 0.1 at"));
  EXPECT_THAT(failed.error, HasSubstr("none.json was not written"));
}

TEST_F(SosProgram, NamesTheFaultAndSparesItsInput) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"printf 'variables x\\nminimize x^2 + y' >bad.txt; planted sos bad.txt",
       "bad.txt, line 2, column 16: 'y' is not declared"},
      {"planted sos camel.txt --prove 'x >= z'", "--prove, line 1, column 6"},
      {"planted sos camel.txt --degree 4", "needs at least 6"},
      {"planted sos camel.txt --certificate ./camel.txt", "would overwrite the input"},
      {"planted sos camel.txt --export out -o ./out", "two different outputs"},
      {"planted sos absent.txt", "absent.txt"}};
  for (const auto& [command, message] : cases) {
    const Ran ran = shell(command);
    EXPECT_EQ(ran.status, 2) << command;
    EXPECT_THAT(ran.error, HasSubstr(message));
  }
}

TEST_F(SosProgram, PrintsOnlyJsonWhenTheNumbersBreakDown) {
  const Ran ran = shell(
      "printf 'variables x\\nminimize x^200 - x' >steep.txt; planted sos steep.txt --json "
      "--time-limit 1");
  EXPECT_TRUE(nlohmann::json::accept(ran.out)) << ran.out;
}

TEST_F(SosProgram, IgnoresCsdpsParameterFileAndKeepsItQuiet) {
  const Ran ran = shell(
      "printf 'maxiter=1\\nprintlevel=3\\n' >param.csdp; planted sos camel.txt --json --export "
      "camel.dat-s");
  EXPECT_NEAR(nlohmann::json::parse(ran.out)["bound"].get<double>(), -1.0316285, 1e-6);
  EXPECT_EQ(ran.error, "");
  EXPECT_THAT(file("camel.dat-s"), ::testing::StartsWith("* Moment relaxation of degree 6."));
}

}  // namespace
}  // namespace planted::testing
