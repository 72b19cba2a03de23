#include "baseline/baseline.hpp"

#include <cmath>

#include "baseline/methods.hpp"
#include "core/dense.hpp"
#include "core/require.hpp"
#include "core/require_memory.hpp"
#include "planted/documents.hpp"
#include "spike/disjoint_search.hpp"
#include "spike/settings.hpp"
#include "spike/weights.hpp"

namespace planted {
namespace {

struct BaselineEntry {
  Method method;
  Proposal (*propose)(const BaselineTask&);
  bool symmetric_only = false;
  int highest_order = max_order;
};

const BaselineEntry& baseline_for(Method method) {
  static constexpr auto entries = std::to_array<BaselineEntry>(
      {{Method::spectral, by_spectral},
       {Method::unfolding, by_unfolding},
       {Method::partial_trace, by_partial_trace, true},
       {Method::power, by_truncated_power},
       {Method::diagonal_thresholding, by_diagonal_thresholding, true},
       {Method::covariance_thresholding, by_covariance_thresholding, true, 2},
       {Method::entrywise_thresholding, by_entrywise_thresholding},
       {Method::sdp, by_basic_sdp, true, 2},
       {Method::sos, by_sum_of_squares, true, 4}});
  return *std::ranges::find(entries, method, &BaselineEntry::method);
}

/// Every support ties on an array of zeros.
Component first_indices(const SpikeProblem& problem, Method method) {
  Component component;
  for (const Index k : problem.k)
    component.modes.push_back({every_index(k), std::vector(k, 1 / std::sqrt(k))});
  if (method == Method::sdp || method == Method::sos) component.upper_bound = 0;
  return component;
}

/// Finds one component at a time, among the indices that earlier ones have left.
class BaselineSearch {
 public:
  BaselineSearch(const Decomposer& decomposer, Monitor& monitor, const RecoverResult& result)
      : decomposer_(&decomposer),
        monitor_(&monitor),
        result_(&result),
        problem_(decomposer.models()[0]),
        space_(decomposer.workspace(false)),
        array_({space_.view(), nullptr}, decomposer.noise().largest),
        left_(space_.view()) {}

  [[nodiscard]] Residual& left() { return left_; }

  [[nodiscard]] Component find(int found) {
    const Method method = options().method;
    const bool ignores_sign = method == Method::entrywise_thresholding ||
                              (method == Method::spectral && problem_.order > 2);
    if (problem_.sign == 0 || !ignores_sign) return find_in_rest(problem_);
    // A component of the other sign would hide all weaker ones, so it is passed over.
    SpikeProblem either = problem_;
    either.sign = 0;
    const Index needed = problem_.k[0] * (1 + options().components.value_or(found + 1) - found);
    while (true) {
      Component component = find_in_rest(either);
      if (problem_.merit(component.strength) >= 0) return component;
      if (std::ssize(left_.remaining(0)) < needed || monitor_->should_stop() ||
          !is_significant(decomposer_->test(component).component.significance, options())) {
        return {fit_weights(gradient_of(array_.residual), problem_, component.modes, *monitor_)};
      }
      left_.erase(component.modes);
    }
  }

 private:
  [[nodiscard]] const RecoverOptions& options() const { return result_->settings; }

  /// On a copy of the array without the erased slices, so that no method need know of them.
  [[nodiscard]] Component find_in_rest(const SpikeProblem& problem) const {
    std::vector<Factor> rest(problem.factors());
    for (int factor = 0; factor < problem.factors(); ++factor)
      rest[factor].support = left_.remaining(factor);
    SpikeProblem smaller = problem;
    smaller.sizes = problem.sized_like(rest).k;
    if (smaller.sizes == problem.sizes) return find_in(array_, problem);
    Component component = find_in(array_.block(rest, *monitor_), smaller);
    for (int factor = 0; factor < problem.factors(); ++factor) {
      for (Index& index : component.modes[factor].support) index = rest[factor].support[index];
    }
    return component;
  }

  [[nodiscard]] Component find_in(const PlainArray& array, const SpikeProblem& problem) const {
    const Method method = options().method;
    if (array.residual.largest() == 0) return first_indices(problem, method);
    monitor_->begin_stage(name_of(method));
    const double sigma = result_->sigma * std::sqrt(decomposer_->known_share());
    const Proposal proposal =
        baseline_for(method).propose({array, problem, options(), sigma, *monitor_});
    monitor_->begin_stage("fitting weights");
    Component component{
        fit_weights(gradient_of(array.residual), problem, proposal.modes, *monitor_)};
    component.upper_bound = proposal.upper_bound;
    return component;
  }

  const Decomposer* decomposer_;
  Monitor* monitor_;
  const RecoverResult* result_;
  SpikeProblem problem_;
  Workspace space_;
  PlainArray array_;
  Residual left_;
};

}  // namespace

void settle_baseline(const SpikeProblem& problem, RecoverOptions& options) {
  constexpr double default_shrinkage = 1;
  constexpr double sdp_bytes_per_entry = 250;
  constexpr Index largest_sos_support = 64;
  const BaselineEntry& baseline = baseline_for(options.method);
  const std::string_view name = name_of(options.method);
  require(problem.symmetric() || !baseline.symmetric_only,
          "the {} method needs the symmetric model: modes of one size, and one k", name);
  require(problem.order <= baseline.highest_order,
          "the array has order {}; the {} method needs order {}{}", problem.order, name,
          baseline.highest_order == min_order ? "" : "2 to ", baseline.highest_order);
  if (options.method == Method::power && !options.restarts)
    options.restarts = default_restarts(problem);
  if (options.method == Method::covariance_thresholding && !options.shrinkage)
    options.shrinkage = default_shrinkage;
  if (options.method == Method::sdp) {
    require_memory(sdp_bytes_per_entry * problem.volume(problem.sizes),
                   fmt::format("at size {}, the sdp method needs", problem.sizes[0]));
  }
  require(options.method != Method::sos || problem.k[0] <= largest_sos_support,
          "k is {}; for the sos method it must be at most {}", problem.k[0], largest_sos_support);
}

void run_baseline(Decomposer& decomposer, Monitor& monitor, RecoverResult& result) {
  const SerialBlas serial;
  BaselineSearch search(decomposer, monitor, result);
  find_disjoint({[&](int found) { return search.find(found); }}, search.left(), decomposer, monitor,
                result);
}

}  // namespace planted
