#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "support/problems.hpp"

namespace planted::testing {
namespace {

/// With small integer coefficients, so that its value at dyadic points is exact.
class Sample {
 public:
  Sample(RandomStream& random, int variables, int degree, int count) {
    for (; count > 0; --count) {
      auto& [coefficient, factors] =
          terms_.emplace_back(random.below(19) - 9, std::vector<int>(random.below(degree + 1)));
      for (int& factor : factors) factor = static_cast<int>(random.below(variables));
    }
  }

  [[nodiscard]] std::string text() const {
    std::string text = "0";
    for (const auto& [coefficient, factors] : terms_) {
      text += fmt::format(" + {}", coefficient);
      for (const int factor : factors) text += fmt::format("*x{}", factor);
    }
    return text;
  }

  double operator()(const std::vector<double>& point) const {
    double total = 0;
    for (auto [product, factors] : terms_) {
      for (const int factor : factors) product *= point[factor];
      total += product;
    }
    return total;
  }

 private:
  std::vector<std::pair<double, std::vector<int>>> terms_;
};

/// Over the feasible points whose coordinates are among the levels.
double least_on_grid(const Sample& objective, const Sample& constraint, int variables,
                     const std::vector<double>& levels) {
  double least = INFINITY;
  std::vector<double> point(variables);
  for (auto code = static_cast<std::size_t>(std::pow(levels.size(), variables)); code-- > 0;) {
    for (std::size_t rest = code; double& coordinate : point)
      coordinate = levels[std::exchange(rest, rest / levels.size()) % levels.size()];
    if (constraint(point) >= 0) least = std::min(least, objective(point));
  }
  return least;
}

void expect_true_minimizers(const SosResult& result, const Sample& objective,
                            const Sample& constraint, double least) {
  for (const Point& point : result.minimizers) {
    EXPECT_GE(constraint(point.coordinates), -1e-6);
    EXPECT_LE(objective(point.coordinates), least + (2e-5 * std::max(1.0, std::abs(least))));
  }
}

TEST(RandomProblems, NoBoundPassesADiscreteOptimum) {
  int refuted = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    RandomStream random({seed, Purpose::sample});
    const int variables = 2 + static_cast<int>(random.below(4));
    const bool spin = seed % 2 == 0;
    const Sample objective(random, variables, 2, 12);
    const Sample constraint(random, variables, 2, 4);
    const double least = least_on_grid(objective, constraint, variables, {spin ? -1.0 : 0.0, 1});
    const std::string text =
        fmt::format("{}{}minimize {}\nsubject to\n{} >= 0", spin ? "spin" : "binary",
                    numbered_names(variables), objective.text(), constraint.text());
    SCOPED_TRACE(text);
    for (const int degree : {2, 4, (2 * variables) + 2}) {
      const SosResult result = solve(text, {.degree = degree});
      const double bound =
          result.outcome == Outcome::proven_infeasible ? INFINITY : result.bound.value();
      EXPECT_LE(bound, least);
      // At this degree the relaxation is exact.
      if (degree > 2 * variables) {
        EXPECT_GE(bound, least - 1e-3);
      }
      expect_true_minimizers(result, objective, constraint, least);
    }
    refuted += std::isinf(least) ? 1 : 0;
  }
  EXPECT_GT(refuted, 2);
}

TEST(RandomProblems, NoBoundPassesAPointOfABox) {
  constexpr int trials = 80;
  int attained = 0;
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    RandomStream random({seed, Purpose::sample});
    const int variables = 1 + static_cast<int>(random.below(3));
    const auto low = static_cast<double>(random.below(5) - 3);
    const auto width = static_cast<double>(1 + random.below(4));
    const Sample objective(random, variables, 4, 10);
    const Sample constraint(random, variables, 2, seed % 2 == 0 ? 0 : 3);
    std::string text = fmt::format("variables{}minimize {}\nsubject to\n{} >= 0",
                                   numbered_names(variables), objective.text(), constraint.text());
    for (int at = 0; at < variables; ++at)
      text += fmt::format("\n{} <= x{} <= {}", low, at, low + width);
    SCOPED_TRACE(text);
    std::vector<double> levels(17);
    std::ranges::generate(levels, [&, step = 0]() mutable { return low + (width * step++ / 16); });
    const double least = least_on_grid(objective, constraint, variables, levels);
    const SosResult result = solve(text, {.degree = 4});
    EXPECT_LE(result.outcome == Outcome::proven_infeasible ? INFINITY : result.bound.value(),
              least);
    expect_true_minimizers(result, objective, constraint, least);
    attained += result.minimizers.empty() ? 0 : 1;
  }
  EXPECT_GT(attained, trials / 2);
}

std::string dense_spin_problem(int variables, const Sample& objective) {
  return fmt::format("spin{}minimize {}", numbered_names(variables), objective.text());
}

TEST(RandomProblems, SplittingProvesTheOptimumOfEnumerationOnAnyThreads) {
  constexpr int variables = 15;
  RandomStream random({1, Purpose::sample});
  const Sample objective(random, variables, 2, 400);
  const double least = least_on_grid(objective, Sample(random, 1, 0, 0), variables, {-1, 1});
  const SosResult result = solve(dense_spin_problem(variables, objective), {.degree = 4});
  EXPECT_EQ(result.interior_point_steps, 0);
  EXPECT_LE(result.bound.value(), least);
  EXPECT_GE(result.bound.value(), least * (1 + 2e-6));
  EXPECT_EQ(objective(result.minimizers.at(0).coordinates), least);
  const SosResult alone =
      solve(dense_spin_problem(variables, objective), {.degree = 4, .control = {.threads = 1}});
  EXPECT_EQ(alone.certificate->bound->text(), result.certificate->bound->text());
}

TEST(RandomProblems, AStoppedSolveStillProvesABound) {
  constexpr int variables = 12;
  RandomStream random({2, Purpose::sample});
  const Sample objective(random, variables, 2, 300);
  const Sample cubic(random, variables, 3, 100);
  std::string powers;
  for (int at = 0; at < variables; ++at) powers += fmt::format(" + 9*x{}^4", at);
  for (const std::string& text :
       {dense_spin_problem(variables, objective),
        fmt::format("variables{}minimize {}{}", numbered_names(variables), cubic.text(), powers)}) {
    const SosResult whole = solve(text, {.degree = 4, .sparsity = Sparsity::dense});
    const SosResult hurried =
        solve(text, {.degree = 4, .sparsity = Sparsity::dense, .control = {.time_limit = 1e-9}});
    EXPECT_EQ(hurried.status, Status::time_limit);
    EXPECT_LT(hurried.bound.value(), whole.bound.value());
    EXPECT_FALSE(hurried.estimate);
  }
}

TEST(RandomProblems, CancellingEndsWithWhatIsProved) {
  RandomStream random({3, Purpose::sample});
  const std::string text = dense_spin_problem(24, Sample(random, 24, 2, 2000));
  for (const std::string_view stage : {"building", "solving"}) {
    const auto go_on = [&](const Progress& progress) { return progress.stage != stage; };
    const SosResult result =
        solve(text, {.degree = 4, .tolerance = 1e-12, .control = {.on_progress = go_on}});
    EXPECT_EQ(result.status, Status::cancelled);
    EXPECT_FALSE(result.settings.control.on_progress);
    EXPECT_EQ(result.bound.has_value(), stage == "solving");
  }
}

}  // namespace
}  // namespace planted::testing
