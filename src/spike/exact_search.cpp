#include "spike/exact_search.hpp"

#include <algorithm>
#include <functional>
#include <numbers>
#include <numeric>

#include "core/counting.hpp"

namespace planted {
namespace {

bool comes_first(const std::vector<Factor>& first, const std::vector<Factor>& second) {
  for (std::size_t factor = 0; factor < first.size(); ++factor) {
    if (first[factor].support != second[factor].support) {
      return first[factor].support < second[factor].support;
    }
  }
  return std::ranges::lexicographical_compare(first, second, std::greater(), &Factor::weights,
                                              &Factor::weights);
}

}  // namespace

std::vector<double> Copy::contract(std::span<const Factor> factors, int free_mode,
                                   std::span<const Index> indices) const {
  std::vector<double> result = residual->contract(factors, free_mode, indices);
  if (split != nullptr) {
    const std::vector<double> noise = split->contract(factors, free_mode, indices);
    for (std::size_t at = 0; at < result.size(); ++at) result[at] += side * noise[at];
  }
  return result;
}

double Copy::value(std::span<const Factor> factors) const {
  const std::vector<double> slope = contract(factors, 0, factors[0].support);
  return std::inner_product(slope.begin(), slope.end(), factors[0].weights.begin(), 0.0);
}

void Incumbent::offer(std::vector<Factor> signs) {
  for (Factor& factor : signs) {
    if (factor.weights[0] < 0) negate(factor);
  }
  const double value = copy_.value(signs);
  const double merit = problem_->merit(value);
  const std::scoped_lock lock(mutex_);
  if (merit > merit_ || (merit == merit_ && comes_first(signs, best_.modes))) {
    merit_ = merit;
    best_ = {.strength = value, .modes = std::move(signs)};
  }
}

void Incumbent::adopt(std::vector<Factor> signs) {
  merit_ = -std::numeric_limits<double>::infinity();
  offer(std::move(signs));
}

Spike Incumbent::best() const {
  const std::scoped_lock lock(mutex_);
  return best_;
}

void Incumbent::screen_with(double scale, double additions) {
  constexpr double other_roundings = 16;  // In scaling an entry, drawing its noise, and the bounds.
  scale_ = scale;
  tolerance_ = problem_->volume(problem_->k) * (additions + other_roundings) *
               std::numeric_limits<float>::epsilon();
}

double completions(Index available, Index picks) {
  double ways = 1;
  for (Index taken = 0; taken < picks; ++taken) {
    ways *= static_cast<double>(2 * (available - taken)) / static_cast<double>(taken + 1);
  }
  return ways;
}

std::vector<int> search_order(const SpikeProblem& problem) {
  std::vector<int> order(problem.factors());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int factor) {
    return log_binomial(problem.sizes[factor], problem.k[factor]) +
           (static_cast<double>(problem.k[factor]) * std::numbers::ln2);
  });
  return order;
}

}  // namespace planted
