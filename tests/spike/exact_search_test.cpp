#include "spike/exact_search.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "support/arrays.hpp"

namespace planted::testing {
namespace {

struct Case {
  Shape shape;
  std::vector<Index> t;  ///< One entry for the symmetric model.
};

std::vector<Case> symmetric_cases() {
  return {{Shape(2, 1), {1}},  {Shape(2, 70), {1}}, {Shape(2, 70), {2}}, {Shape(2, 37), {3}},
          {Shape(2, 13), {6}}, {Shape(2, 8), {8}},  {Shape(3, 19), {1}}, {Shape(3, 35), {2}},
          {Shape(3, 21), {3}}, {Shape(3, 17), {4}}, {Shape(3, 11), {6}}, {Shape(4, 10), {1}},
          {Shape(4, 11), {3}}, {Shape(4, 9), {5}},  {Shape(5, 7), {2}},  {Shape(5, 8), {4}},
          {Shape(6, 5), {1}},  {Shape(6, 6), {3}},  {Shape(6, 5), {4}}};
}

std::vector<Case> general_cases() {
  return {{{40, 33}, {1, 1}},
          {{9, 14}, {3, 2}},
          {{9, 8}, {4, 4}},
          {{5, 4}, {5, 4}},
          {{7, 35, 6}, {1, 1, 1}},
          {{6, 7, 5}, {2, 2, 2}},
          {{7, 4, 6}, {3, 1, 3}},
          {{1, 9, 6}, {1, 2, 3}},
          {{4, 5, 3, 4}, {2, 2, 1, 2}},
          {{3, 4, 3, 4, 3}, {1, 2, 2, 1, 2}},
          {{3, 2, 3, 3, 2, 4}, {2, 1, 1, 2, 1, 2}}};
}

RecoverOptions exact_options(const Case& test) {
  return {.k = test.t,
          .method = Method::brute_force,
          .components = 1,
          .sigma = 1,
          .t = test.t,
          .split = false};
}

double magnitude(double value) { return std::abs(value); }

std::vector<std::vector<Factor>> choices_of(const Case& test) {
  std::vector<std::vector<Factor>> choices(test.t.size());
  for (std::size_t factor = 0; factor < test.t.size(); ++factor) {
    choices[factor] = sign_vectors(indices_below(test.shape[factor]), test.t[factor]);
  }
  return choices;
}

/// On every instruction set, at 1 and 2 threads, in both precisions and layouts.
void expect_maximiser(const Array& array, RecoverOptions options, const Spike& expected) {
  const double cells = Array{array.shape, std::vector(array.entries.size(), 1.0)}.value([&] {
    std::vector<Factor> ones = expected.modes;
    for (Factor& factor : ones) std::ranges::fill(factor.weights, 1);
    return ones;
  }());
  const double value = std::abs(array.value(expected.modes)) / std::sqrt(cells);
  const std::array stored{array.stored(Precision::float32, Layout::c),
                          array.stored(Precision::float64, Layout::fortran)};
  on_every_instruction_set([&] {
    for (const Tensor& tensor : stored) {
      for (const int threads : {1, 2}) {
        options.control.threads = threads;
        const Search search = recover(tensor.view, options).components.at(0).search.value();
        EXPECT_TRUE(search.exact);
        EXPECT_EQ(supports(search.modes), supports(expected.modes));
        EXPECT_NEAR(std::abs(search.value), value, 1e-9 * (1 + value));
        EXPECT_NEAR(search.value, array.value(search.modes) / std::sqrt(cells), 1e-9 * (1 + value));
      }
    }
  });
}

void expect_enumeration(const std::vector<Case>& cases,
                        const std::function<void(Array&, const Case&)>& change) {
  for (const Case& test : cases) {
    for (const int seed : {1, 2}) {
      SCOPED_TRACE(describe(test.shape) + ", t = " + describe(test.t));
      Array array = Array::gaussian(test.shape, seed);
      change(array, test);
      for (double& entry : array.entries) entry = static_cast<float>(entry);
      expect_maximiser(array, exact_options(test),
                       enumerate_best(array, choices_of(test), magnitude));
    }
  }
}

void leave_noise(Array& /*array*/, const Case& /*test*/) {}

/// Makes the bounds bite.
void plant_spike(Array& array, const Case& test) {
  Spike spike{.strength = -1.5, .modes = {}};
  for (const auto& choices : choices_of(test))
    spike.modes.push_back(choices[choices.size() * 2 / 3]);
  array.add(spike);
}

void round_to_ties(Array& array, const Case& /*test*/) {
  for (double& entry : array.entries) entry = std::round(entry / 2);
  array.entries.back() = 1;
}

/// Float sums then lose the noise that decides among the candidates that hold this entry.
void add_huge_entry(Array& array, const Case& /*test*/) { array.entries.back() = 3e7; }

TEST(ExactSearch, SymmetricEqualsEnumerationOnNoise) {
  expect_enumeration(symmetric_cases(), leave_noise);
}
TEST(ExactSearch, SymmetricEqualsEnumerationOnASpike) {
  expect_enumeration(symmetric_cases(), plant_spike);
}
TEST(ExactSearch, SymmetricTiesGoToTheFirstSupport) {
  expect_enumeration(symmetric_cases(), round_to_ties);
}
TEST(ExactSearch, SymmetricSurvivesFloatRounding) {
  expect_enumeration(symmetric_cases(), add_huge_entry);
}
TEST(ExactSearch, GeneralEqualsEnumerationOnNoise) {
  expect_enumeration(general_cases(), leave_noise);
}
TEST(ExactSearch, GeneralEqualsEnumerationOnASpike) {
  expect_enumeration(general_cases(), plant_spike);
}
TEST(ExactSearch, GeneralTiesGoToTheFirstSupport) {
  expect_enumeration(general_cases(), round_to_ties);
}
TEST(ExactSearch, GeneralSurvivesFloatRounding) {
  expect_enumeration(general_cases(), add_huge_entry);
}

TEST(ExactSearch, AKnownSignAtEvenOrderIsObeyed) {
  for (const Case& test : symmetric_cases()) {
    if (test.shape.size() % 2 == 1) continue;
    const Array array = Array::gaussian(test.shape, 3);
    for (const int sign : {1, -1}) {
      RecoverOptions options = exact_options(test);
      options.sign = sign > 0 ? Sign::positive : Sign::negative;
      expect_maximiser(array, options, enumerate_best(array, choices_of(test), [&](double value) {
                         return sign * value;
                       }));
    }
  }
}

TEST(ExactSearch, TheSplitSearchMaximisesTheFirstCopy) {
  for (const auto& cases : {symmetric_cases(), general_cases()}) {
    for (const Case& test : cases) {
      SCOPED_TRACE(describe(test.shape) + ", t = " + describe(test.t));
      const Array array = Array::gaussian(test.shape, 4);
      RecoverOptions options = exact_options(test);
      options.split = true;
      options.seed = 11;
      const SpikeProblem problem = make_problem(test.shape, test.t, Model::automatic);
      const int along = problem.symmetric() ? problem.order - 1 : search_order(problem).back();
      const Split split(test.shape, problem.symmetric(), along, 1, options.seed);
      Array copy = array;
      for (Index at = 0; at < std::ssize(copy.entries); ++at) {
        std::vector<Factor> cell;
        for (const Index index : copy.cell(at)) cell.push_back({{index}, {1}});
        copy.entries[at] += split.contract(cell, along, cell[along].support)[0];
      }
      expect_maximiser(array, options, enumerate_best(copy, choices_of(test), magnitude));
    }
  }
}

TEST(ExactSearch, LaterSpikesAreTheBestOutsideTheEarlierSupports) {
  for (const Case& test :
       {Case{Shape(2, 16), {3}}, Case{Shape(3, 15), {4}}, Case{{9, 12, 7}, {2, 3, 2}}}) {
    const Array array = Array::gaussian(test.shape, 6);
    RecoverOptions options = exact_options(test);
    options.components = 3;
    auto choices = choices_of(test);
    const RecoverResult result = recover(array.view(), options);
    ASSERT_EQ(result.components.size(), 3);
    for (const Component& component : result.components) {
      EXPECT_EQ(supports(component.search.value().modes),
                supports(enumerate_best(array, choices, magnitude).modes));
      for (std::size_t factor = 0; factor < choices.size(); ++factor) {
        std::erase_if(choices[factor], [&](const Factor& choice) {
          return std::ranges::find_first_of(choice.support, component.modes[factor].support) !=
                 choice.support.end();
        });
      }
    }
  }
}

TEST(ExactSearch, ASearchInManyPiecesEqualsEnumeration) {
  // Long enough that leases end below the first level.
  const Case test{Shape(2, 26), {5}};
  const Array array = Array::gaussian(test.shape, 8);
  expect_maximiser(array, exact_options(test), enumerate_best(array, choices_of(test), magnitude));
}

}  // namespace
}  // namespace planted::testing
