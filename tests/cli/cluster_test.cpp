#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/shell.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

class ClusterProgram : public Shell {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell("cp '" PLANTED_TEST_DATA
                    "'/plants*.* . && planted simulate mixture --n 900 --d 3 --k 3 "
                    "--separation 12 --size-ratio 3 -o data.csv")
                  .status,
              0);
  }

  [[nodiscard]] nlohmann::json document(const std::string& command) const {
    const Ran ran = shell(command + " --json");
    EXPECT_EQ(ran.status, 0) << ran.error;
    return nlohmann::json::parse(ran.out);
  }
};

TEST_F(ClusterProgram, ClustersCertifiesVerifiesAndPredicts) {
  const Ran found = shell(
      "planted cluster data.csv --labels found.csv --probabilities chances.csv --certificate "
      "proof.json -o result.json");
  EXPECT_THAT(found.out, HasSubstr("Found 3 clusters and 0 outliers"));
  EXPECT_THAT(found.out, HasSubstr("Guaranteed: among all 900 points"));
  const auto result = nlohmann::json::parse(file("result.json"));
  std::vector<int> sizes = nlohmann::json::parse(file("data.truth.json"))["sizes"];
  std::ranges::sort(sizes, std::greater());
  EXPECT_EQ(result["sizes"], sizes);
  EXPECT_EQ(result["certificate"]["informative"], true);
  EXPECT_LE(result["seconds"]["certify"], result["seconds"]["solve"]);
  EXPECT_THAT(file("chances.csv"),
              ::testing::ContainsRegex("^.?cluster_0.?,.?cluster_1.?,.?cluster_2.?,.?outlier"));

  EXPECT_EQ(document("planted verify proof.json data.csv")["accepted"], true);
  EXPECT_EQ(document("planted certify data.csv --labels found.csv")["certificate"],
            result["certificate"]);
  EXPECT_EQ(document("planted predict result.json data.csv --labels again.csv")["sizes"], sizes);
  EXPECT_EQ(file("again.csv"), file("found.csv"));
  EXPECT_EQ(shell("planted simulate mixture --n 900 --d 3 --k 3 -o other.csv; planted verify "
                  "proof.json other.csv")
                .status,
            1);
}

TEST_F(ClusterProgram, NamesAndChosenColumnsCarryOver) {
  const auto result = document(
      "planted certify plants.csv --labels plants.csv --label-column kind --ignore pot "
      "--certificate proof.json");
  EXPECT_EQ(result["columns"], nlohmann::json({"height", "width"}));
  EXPECT_THAT(result["certificate"]["statement"].get<std::string>(),
              HasSubstr("{fern, moss} {oak}"));
  EXPECT_THAT(shell("planted verify proof.json plants.csv").out, HasSubstr("Accepted"));
  for (const std::string lie :
       {R"(s|"epsilon":|&0,"was":|)", R"(s|"bound_exact":|&"0/1","was":|)"}) {
    const Ran ran =
        shell("sed '" + lie + "' proof.json >false.json; planted verify false.json plants.csv");
    EXPECT_THAT(ran.out, HasSubstr("Rejected: it states epsilon 0"));
    EXPECT_EQ(ran.status, 1);
  }
}

TEST_F(ClusterProgram, FilesOfVersionOneStillOpen) {
  EXPECT_EQ(document("planted verify plants_certificate_v1.json plants.csv")["accepted"], true);
  EXPECT_EQ(document("planted predict plants_result_v1.json plants.csv")["sizes"],
            nlohmann::json({12, 6}));
}

TEST_F(ClusterProgram, MistakesAreNamedAndLoseNothing) {
  const std::string before = file("data.csv");
  for (const auto& [command, cause] : std::vector<std::pair<std::string, std::string>>{
           {"cluster data.csv --labels data.csv", "would overwrite the input"},
           {"cluster data.csv --k 0", "k is 0"},
           {"cluster data.csv --method sos-literal", "--method sos"},
           {"certify data.csv --labels plants.csv --label-column kind", "18 labels for 900 rows"},
           {"predict plants_result_v1.json data.csv", "height"},
           {"predict data.truth.json data.csv", "is not a result"}}) {
    const Ran ran = shell("planted " + command);
    EXPECT_EQ(ran.status, 2) << command;
    EXPECT_THAT(ran.error, HasSubstr(cause));
  }
  EXPECT_EQ(file("data.csv"), before);
}

}  // namespace
}  // namespace planted::testing
