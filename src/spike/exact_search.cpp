#include "spike/exact_search.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/counting.hpp"
#include "core/parallel.hpp"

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

void Incumbent::screen_with(double scale, double additions) {
  constexpr double other_roundings = 16;  // In scaling an entry, drawing its noise, and the bounds.
  scale_ = scale;
  tolerance_ = problem_->volume(problem_->k) * (additions + other_roundings) *
               std::numeric_limits<float>::epsilon();
}

bool Share::keep_going(Index work) {
  constexpr Index work_between_polls = Index{1} << 19U;
  constexpr Index work_per_call = 256;
  work_ += work + work_per_call;
  if (work_ >= work_between_polls && !stopped_) {
    monitor_->advance(covered_);
    covered_ = 0;
    work_ = 0;
    stopped_ = monitor_->should_stop();
  }
  return !stopped_;
}

bool share_out(const SpikeProblem& problem, Monitor& monitor,
               const std::function<void(Share&)>& search) {
  monitor.begin_stage(exact_search_stage, problem.log_candidates());
  std::atomic<Index> claims = 0;
  std::atomic<bool> complete = true;
  parallel_for(thread_count(), [&](Index /*thread*/) {
    Share share(claims, monitor);
    search(share);
    if (share.stopped()) complete = false;
  });
  return complete;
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
