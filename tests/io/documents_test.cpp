#include "planted/documents.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/arrays.hpp"
#include "support/scratch.hpp"

namespace planted::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

TEST(Documents, TheTruthSurvivesARoundTripBitForBit) {
  const Scratch scratch;
  const auto simulated =
      simulate_tensor({.shape = {9, 8, 7}, .k = {3, 2, 2}, .strengths = {5, 0.1}, .flatness = 2});
  const Truth truth = read_truth(scratch.write("truth.json", to_json(simulated)));
  EXPECT_EQ(truth.shape, simulated.truth.shape);
  EXPECT_EQ(truth.components, simulated.truth.components);
}

TEST(Documents, AVersionOneTruthOpens) {
  const Truth truth = read_truth(fixture("truth_v1.json"));
  EXPECT_EQ(truth.shape, (Shape{6, 5}));
  EXPECT_EQ(truth.components.at(0).strength, 9);
  EXPECT_EQ(truth.components.at(0).modes.at(0).support.size(), 2);
}

TEST(Documents, ABadTruthIsNamed) {
  const Scratch scratch;
  const auto failure = [&](const std::string& pointer, const Json& value) {
    Json document = Json::parse(contents(fixture("truth_v1.json")));
    document[Json::json_pointer(pointer)] = value;
    return rejection([&] { (void)read_truth(scratch.write("t.json", document.dump())); });
  };
  EXPECT_THAT(failure("/format", "planted.recover"), HasSubstr("its format is not"));
  EXPECT_THAT(failure("/version", 2), HasSubstr("version 1 only"));
  EXPECT_THAT(failure("/components/0/modes/0/support/0", 0.5), HasSubstr("not an integer"));
  EXPECT_THAT(failure("/components/0/strength", "nine"), HasSubstr("is not a truth file"));
  EXPECT_THAT(failure("", 3), HasSubstr("not a JSON object"));
}

TEST(Documents, AResultHasItsDocumentedFields) {
  Array array = Array::zeros({4, 4});
  array.add({-12, {{{1, 3}, {0.5, -0.5}}}});
  const auto result =
      recover(array.view(),
              {.k = {2}, .method = Method::brute_force, .components = 1, .t = {2}, .split = false});
  const Json document = Json::parse(to_json(result, 0.25));
  EXPECT_EQ(document["format"], "planted.recover");
  EXPECT_EQ(document["version"], 1);
  EXPECT_EQ(document["status"], "done");
  EXPECT_EQ(document["seconds"]["read"], 0.25);
  EXPECT_EQ(document["settings"], Json::parse(R"({"model": "symmetric", "method": "brute-force",
      "k": [2], "components": 1, "sign": "any", "sigma": null, "seed": 0, "time_limit": null,
      "alpha": 0.05, "test": "bound", "nonnegative": [], "center": [], "scale": [],
      "t": [2], "choose_t": false, "snr": null, "split": false, "contraction": "sym"})"));
  const Json& component = document["components"][0];
  EXPECT_NEAR(component["strength"], -6, 1e-12);
  EXPECT_EQ(component["modes"][0]["support"], Json({1, 3}));
  EXPECT_EQ(component["search"]["support"], Json({1, 3}));
  EXPECT_EQ(component["search"]["signs"].dump(), "[1,-1]");
  EXPECT_EQ(component["search"]["value"], -6);
}

}  // namespace
}  // namespace planted::testing
