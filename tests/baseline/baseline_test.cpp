#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <future>

#include "one_component.hpp"
#include "planted/documents.hpp"
#include "planted/score.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

struct BaselineCase {
  Method method;
  Shape shape;
  std::vector<Index> k;
};

void PrintTo(const BaselineCase& tried, std::ostream* out) {
  for (const char letter : name_of(tried.method)) *out << (letter == '-' ? '_' : letter);
  *out << "_order" << tried.shape.size() << (tried.k.size() > 1 ? "_general" : "");
}

std::vector<BaselineCase> every_baseline_case() {
  using enum Method;
  std::vector<BaselineCase> cases{{covariance_thresholding, {30, 30}, {3}}, {sdp, {30, 30}, {3}}};
  for (const Method method : {spectral, unfolding, partial_trace, power, diagonal_thresholding,
                              entrywise_thresholding, sos}) {
    for (const Shape& shape : {Shape(2, 30), Shape(3, 14), Shape(4, 10)})
      cases.push_back({method, shape, {3}});
  }
  for (const Method method : {spectral, unfolding, power, entrywise_thresholding}) {
    cases.push_back({method, {25, 40}, {3, 4}});
    cases.push_back({method, {20, 12, 9}, {4, 3, 2}});
  }
  return cases;
}

class EveryBaseline : public ::testing::TestWithParam<BaselineCase> {
 protected:
  static bool has_signs() { return GetParam().k.size() == 1 && GetParam().shape.size() % 2 == 0; }
  static RecoverOptions options() { return {.k = GetParam().k, .method = GetParam().method}; }

  static SimulatedTensor two_spikes(double sigma = 1) {
    return simulate_tensor({.shape = GetParam().shape,
                            .k = GetParam().k,
                            .strengths = {240, has_signs() ? -120.0 : 120.0},
                            .sigma = sigma,
                            .seed = 7});
  }

  static void expect_both(const RecoverResult& result, const Truth& truth, double scale = 1) {
    ASSERT_EQ(result.components.size(), 2);
    EXPECT_TRUE(score(result, truth).exact);
    for (const int number : {0, 1}) {
      const Component& component = result.components[number];
      EXPECT_NEAR(component.strength / scale, truth.components[number].strength, 5);
      EXPECT_EQ(component.upper_bound.has_value(), GetParam().method >= Method::sdp);
      if (!component.upper_bound || result.missing > 0) continue;
      EXPECT_GE(*component.upper_bound, std::abs(component.strength) * (1 - 1e-12));
      EXPECT_LE(*component.upper_bound, std::abs(component.strength) * 1.01);
    }
  }
};

TEST_P(EveryBaseline, ListsTheSignificantSpikesAtAnyScale) {
  const auto simulated = two_spikes();
  for (const auto& [scale, precision] :
       {std::pair(1e-36, Precision::float32), std::pair(1e250, Precision::float64),
        std::pair(1e-250, Precision::float64)}) {
    Array array = Array::copy_of(simulated.tensor.view);
    for (double& entry : array.entries) entry *= scale;
    const RecoverResult result = recover(array.stored(precision, Layout::fortran).view, options());
    expect_both(result, simulated.truth, scale);
    EXPECT_EQ(result.ending, Ending::not_significant);
  }
}

TEST_P(EveryBaseline, CopesWithMissingEntriesAndWithNoNoise) {
  const auto simulated = two_spikes();
  Array array = Array::copy_of(simulated.tensor.view);
  // The methods that read the diagonal alone need it.
  for (Index offset = 0; offset < std::ssize(array.entries); offset += 23) {
    if (array.cell(offset)[0] != array.cell(offset)[1]) array.entries[offset] = std::nan("");
  }
  RecoverOptions given = options();
  given.components = 2;
  expect_both(recover(array.view(), given), simulated.truth);

  const auto noiseless = two_spikes(0);
  given.components = 3;
  RecoverResult result = recover(noiseless.tensor.view, given);
  EXPECT_EQ(result.components.at(2).strength, 0);
  result.components.pop_back();
  expect_both(result, noiseless.truth);
}

TEST_P(EveryBaseline, HeedsTheSignAndTakesTheExtremeSizes) {
  const auto simulated = two_spikes();
  RecoverOptions given = options();
  given.sign = has_signs() ? Sign::negative : Sign::any;
  EXPECT_EQ(supports(one_component(simulated.tensor.view, given).modes),
            supports(simulated.truth.components[has_signs() ? 1 : 0].modes));
  for (const Index k : {Index{1}, all_indices}) {
    const Array small = Array::gaussian(Shape(GetParam().shape.size(), 2), 1);
    given.k.assign(given.k.size(), k);
    const Component found = one_component(small.view(), given);
    EXPECT_NEAR(found.strength, small.value(found.modes), 1e-9);
  }
}

TEST_P(EveryBaseline, GivesOneAnswerOnAnyThreadsAndConcurrently) {
  const Array array = Array::gaussian(GetParam().shape, 3);
  const auto run = [&](int threads) {
    RecoverOptions given = options();
    given.control.threads = threads;
    return one_component(array.view(), given);
  };
  std::array<std::future<Component>, 3> others;
  for (auto& other : others) other = std::async(std::launch::async, run, 0);
  const Component serial = run(1);
  for (auto& other : others) {
    const Component component = other.get();
    EXPECT_EQ(static_cast<const Spike&>(component), serial);
    EXPECT_EQ(component.upper_bound, serial.upper_bound);
  }
}

TEST_P(EveryBaseline, StopsWhenAsked) {
  const auto simulated = two_spikes();
  RecoverOptions given = options();
  given.components = 2;
  given.control.time_limit = 1e-9;
  const RecoverResult hurried = recover(simulated.tensor.view, given);
  EXPECT_EQ(hurried.status, Status::time_limit);
  EXPECT_EQ(hurried.components.size(), 1);
  given.control = {.on_progress = [](const Progress& /*progress*/) { return false; }};
  EXPECT_EQ(recover(simulated.tensor.view, given).status, Status::cancelled);
}

INSTANTIATE_TEST_SUITE_P(Baselines, EveryBaseline, ::testing::ValuesIn(every_baseline_case()),
                         ::testing::PrintToStringParamName());

TEST(Baselines, PowerSeesPastAHugeSpikeOfTheOtherSign) {
  const auto simulated =
      simulate_tensor({.shape = {60, 60}, .k = {4}, .strengths = {25, -1e6}, .seed = 2});
  const Component found =
      one_component(simulated.tensor.view,
                    {.k = {4}, .method = Method::power, .sign = Sign::positive, .restarts = 200});
  EXPECT_EQ(supports(found.modes), supports(simulated.truth.components[0].modes));
}

TEST(Baselines, OptionsOfOtherMethodsAreRefused) {
  using enum Method;
  const Array cube = Array::gaussian({70, 70, 70}, 1);
  const std::vector<std::pair<RecoverOptions, std::string>> cases{
      {{.method = spectral}, "the spectral method needs k"},
      {{.k = {2}, .method = sdp}, "order 3; the sdp method needs order 2"},
      {{.k = {2, 2, 2}, .method = partial_trace}, "needs the symmetric model"},
      {{.k = {65}, .method = sos}, "k is 65; for the sos method it must be at most 64"},
      {{.k = {40}, .method = power, .components = 2}, "2 of size 40 do not fit"},
      {{.k = {2}, .method = power, .t = {2}}, "belong to the brute-force method"},
      {{.k = {2}, .method = power, .effort = 2}, "effort belongs to the beam"},
      {{.k = {2}, .method = power, .test = SignificanceTest::holdout}, "hold-out test belongs"},
      {{.k = {2}, .method = power, .restarts = 0}, "restarts is 0"},
      {{.restarts = 5}, "restarts belong to the power method, not the beam"},
      {{.k = {2}, .method = power, .shrinkage = 1}, "shrinkage belongs to"},
      {{.k = {2}, .method = covariance_thresholding, .shrinkage = -1}, "shrinkage is -1"},
      {{.choose_t = true}, "belong to the brute-force method"},
      {{.k = {2}, .method = brute_force, .t = {1}, .choose_t = true}, "cannot also be chosen"},
      {{.k = {2}, .method = brute_force, .snr = 9}, "t must be auto"},
      {{.k = {2}, .method = brute_force, .choose_t = true, .snr = 0}, "snr is 0"}};
  for (const auto& test : cases) {
    EXPECT_THAT(rejection([&] { (void)recover(cube.view(), test.first); }), HasSubstr(test.second));
  }
}

TEST(Baselines, DocumentsShowTheSettingsAsUsedAndTheBound) {
  const Array array = Array::gaussian({12, 12}, 1);
  const auto document = [&](Method method) {
    return to_json(recover(array.view(), {.k = {3}, .method = method, .components = 1}));
  };
  EXPECT_THAT(document(Method::power), HasSubstr(R"("restarts": 20)"));
  EXPECT_THAT(document(Method::covariance_thresholding), HasSubstr(R"("shrinkage": 1.0)"));
  EXPECT_THAT(document(Method::sdp), HasSubstr(R"("upper_bound": )"));
  EXPECT_THAT(document(Method::spectral), ::testing::Not(HasSubstr(R"("split")")));
}

}  // namespace
}  // namespace planted::testing
