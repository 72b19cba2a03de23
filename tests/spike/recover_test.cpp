#include "planted/recover.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "planted/score.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

std::vector<RecoverOptions> each_method_and_model(int components = 1) {
  return {
      {.k = {4}, .components = components},
      {.k = {4, 3, 2}, .components = components},
      {.k = {4}, .method = Method::brute_force, .components = components, .t = {2}},
      {.k = {4, 3, 2}, .method = Method::brute_force, .components = components, .t = {2, 2, 1}}};
}

void expect_same(const RecoverResult& first, const RecoverResult& second, double scale = 1) {
  ASSERT_EQ(first.components.size(), second.components.size());
  for (std::size_t at = 0; at < first.components.size(); ++at) {
    EXPECT_EQ(supports(first.components[at].modes), supports(second.components[at].modes));
    EXPECT_NEAR(first.components[at].strength, second.components[at].strength / scale, 1e-4);
  }
}

void expect_well_formed(const RecoverResult& result, std::size_t components) {
  ASSERT_EQ(result.components.size(), components);
  for (const Component& component : result.components) {
    EXPECT_TRUE(std::isfinite(component.strength));
    for (std::size_t mode = 0; mode < result.settings.k.size(); ++mode) {
      const Factor& factor = component.modes.at(mode);
      EXPECT_EQ(factor.support.size(), result.settings.k[mode]);
      EXPECT_EQ(std::ranges::adjacent_find(factor.support, std::greater_equal()),
                factor.support.end());
      double squares = 0;
      for (const double weight : factor.weights) squares += weight * weight;
      EXPECT_NEAR(squares, 1, 1e-12);
    }
  }
}

// Pure noise has many near-equal answers, so it shows any dependence that a signal would hide.
TEST(Recover, ThreadsChangeNoBitOfTheAnswer) {
  const Array array = Array::gaussian({45, 45, 45}, 1);
  for (RecoverOptions options : each_method_and_model(2)) {
    options.control.threads = 1;
    const auto serial = recover(array.view(), options);
    options.control.threads = 2;
    const auto parallel = recover(array.view(), options);
    for (const int at : {0, 1}) EXPECT_EQ(serial.components.at(at), parallel.components.at(at));
  }
}

TEST(Recover, LayoutPrecisionAndInstructionSetDoNotChangeTheAnswer) {
  const Array array = Array::gaussian({21, 21, 21}, 2);
  for (RecoverOptions options : each_method_and_model(2)) {
    if (options.method == Method::beam) options.effort = 0.1;
    const auto expected = recover(array.view(), options);
    on_every_instruction_set([&] {
      expect_same(expected,
                  recover(array.stored(Precision::float32, Layout::fortran).view, options));
    });
  }
}

TEST(Recover, ScaleDoesNotChangeTheAnswer) {
  const auto simulated = simulate_tensor({.shape = {20, 20, 20}, .k = {4}, .strengths = {40}});
  const Array array = Array::copy_of(simulated.tensor.view);
  for (const auto& [scale, precision] : {std::pair(1e-36, Precision::float32),
                                         {1e36, Precision::float32},
                                         {1e-250, Precision::float64},
                                         {1e250, Precision::float64}}) {
    Array scaled = array;
    for (double& entry : scaled.entries) entry *= scale;
    for (const RecoverOptions& options : each_method_and_model()) {
      expect_same(recover(array.view(), options),
                  recover(scaled.stored(precision, Layout::c).view, options), scale);
    }
  }
}

TEST(Recover, EachStrengthIsTheValueOnWhatTheOthersLeave) {
  for (const RecoverOptions& options : each_method_and_model(3)) {
    Array array = Array::gaussian({14, 14, 14}, 3);
    const auto result = recover(array.view(), options);
    expect_well_formed(result, 3);
    for (const Component& component : result.components)
      array.add({-component.strength, component.modes});
    for (const Component& component : result.components) {
      EXPECT_GT(component.strength, 0);
      EXPECT_NEAR(array.value(component.modes), 0, 1e-3);
    }
  }
}

TEST(Recover, NoiselessAndConstantArraysGiveExactAnswers) {
  Array constant = Array::zeros({9, 9, 9});
  std::ranges::fill(constant.entries, -2);
  Array single = Array::zeros({9, 9, 9});
  single.entries.back() = 5;
  for (RecoverOptions options : each_method_and_model(2)) {
    options.split = options.method == Method::beam;
    const auto unaided = recover(constant.view(), {.k = options.k});
    EXPECT_TRUE(unaided.components.empty());
    EXPECT_EQ(unaided.offset, -2);
    RecoverOptions declared = options;
    declared.sigma = 1;
    const auto block = recover(constant.view(), declared);
    expect_well_formed(block, 2);
    EXPECT_NEAR(block.components[0].strength, 2 * std::sqrt(options.k.size() == 1 ? 64 : 24), 1e-9);
    const auto entry = recover(single.view(), options);
    expect_well_formed(entry, 2);
    EXPECT_NEAR(entry.components[0].strength, 5, 1e-9);
    EXPECT_NEAR(entry.components[1].strength, 0, 1e-9);
  }
}

TEST(Recover, AnExpiredTimeLimitGivesOneWholeComponent) {
  const Array array = Array::gaussian({60, 60, 60}, 4);
  for (RecoverOptions options : each_method_and_model(2)) {
    options.control.time_limit = 1e-9;
    if (options.method == Method::brute_force) options.t = options.k;
    const auto result = recover(array.view(), options);
    EXPECT_EQ(result.status, Status::time_limit);
    expect_well_formed(result, 1);
    EXPECT_FALSE(result.components[0].search.value_or(Search{}).exact);
  }
}

TEST(Recover, CancellingBeforeTheSearchGivesNothing) {
  const Array array = Array::gaussian({20, 20, 20}, 4);
  const auto result = recover(
      array.view(), {.k = {3}, .control = {.on_progress = [](const Progress&) { return false; }}});
  EXPECT_EQ(result.status, Status::cancelled);
  EXPECT_TRUE(result.components.empty());
}

TEST(Recover, TheModelFollowsTheShapeAndK) {
  const auto model = [](const Shape& shape, const RecoverOptions& options) {
    return recover(Array::gaussian(shape, 1).view(), options).settings.model;
  };
  EXPECT_EQ(model({6, 6}, {.k = {2}}), Model::symmetric);
  EXPECT_EQ(model({6, 6}, {.k = {2, 2}}), Model::general);
  EXPECT_EQ(model({6, 7}, {.k = {2}}), Model::general);
  EXPECT_EQ(model({6, 6}, {.k = {2}, .model = Model::general}), Model::general);
}

TEST(Recover, BadOptionsAreNamed) {
  const Array cube = Array::gaussian({6, 6, 6}, 1);
  constexpr Method exact = Method::brute_force;
  const std::vector<std::pair<RecoverOptions, std::string>> cases{
      {{.method = exact}, "brute force needs k"},
      {{.alpha = 1}, "alpha is 1"},
      {{.test = SignificanceTest::permutation, .permutations = 9}, "no p-value as low as alpha"},
      {{.permutations = 500}, "belongs to the permutation test"},
      {{.center = {3}}, "center names mode 3, but the modes are 0 to 2"},
      {{.k = {2}, .method = exact, .nonnegative = {0}}, "belong to the beam"},
      {{.k = {7}}, "k is 7; it must be between 1 and the size, 6"},
      {{.k = {2, 0, 2}}, "k is 0 in mode 1"},
      {{.k = {2, 2}}, "k has 2 values, but the array has 3 modes"},
      {{.k = {2, 2, 2}, .model = Model::symmetric}, "the symmetric model takes one"},
      {{.k = {2}, .components = 0}, "components is 0"},
      {{.k = {2}, .sign = Sign::negative}, "even order"},
      {{.k = {2}, .sigma = -1}, "sigma is -1"},
      {{.k = {2}, .sigma = 1e308}, "at most 1e280"},
      {{.k = {2}, .effort = std::nan("")}, "effort is nan"},
      {{.k = {2}, .t = {2}}, "belong to the brute-force method"},
      {{.k = {2}, .method = exact, .t = {3}}, "t is 3; it must be between 1 and k, 2"},
      {{.k = {2}, .method = exact, .effort = 2}, "effort belongs to the beam"},
      {{.k = {4}, .method = exact, .components = 2}, "2 of size 4 do not fit in a mode of 6"},
      {{.k = {2}, .control = {.threads = -1}}, "threads is -1"},
      {{.k = {2}, .control = {.time_limit = 0}}, "time limit is 0"}};
  for (const auto& test : cases) {
    EXPECT_THAT(rejection([&] { (void)recover(cube.view(), test.first); }), HasSubstr(test.second));
  }
}

TEST(Recover, BadArraysAreNamed) {
  const auto message = [](const TensorView& view, const RecoverOptions& options = {.k = {1}}) {
    return rejection([&] { (void)recover(view, options); });
  };
  EXPECT_THAT(message(Array::gaussian({6}, 1).view()), HasSubstr("order 1"));
  EXPECT_THAT(message(Array::gaussian(Shape(7, 2), 1).view()), HasSubstr("order 7"));
  EXPECT_THAT(message(Array::zeros({4, 0}).view()), HasSubstr("4 x 0"));
  EXPECT_THAT(message(Array::gaussian({4, 5}, 1).view(), {.k = {1}, .model = Model::symmetric}),
              HasSubstr("modes of one size"));
  Array array = Array::zeros({5, 7, 3});
  EXPECT_THAT(message(array.view()), HasSubstr("every entry of the array is zero"));
  Array unknown = array;
  std::ranges::fill(unknown.entries, std::nan(""));
  EXPECT_THAT(message(unknown.view()), HasSubstr("every entry of the array is missing"));
  array.entries[0] = 1;
  EXPECT_THAT(message(array.view(), {.k = {1}, .method = Method::brute_force}),
              HasSubstr("give sigma"));
  on_every_instruction_set([&] {
    for (const Index at : {Index{47}, std::ssize(array.entries) - 1}) {
      const std::string place = at == 47 ? "[2, 1, 2]" : "[4, 6, 2]";
      array.entries[at] = -std::numeric_limits<double>::infinity();
      EXPECT_THAT(message(array.stored(Precision::float32, Layout::fortran).view),
                  HasSubstr(place + " is infinite"));
      array.entries[at] = 0;
    }
  });
}

}  // namespace
}  // namespace planted::testing
