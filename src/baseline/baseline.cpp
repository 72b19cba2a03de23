#include "baseline/baseline.hpp"

#include <cmath>

#include "baseline/methods.hpp"
#include "core/buffer.hpp"
#include "core/dense.hpp"
#include "core/require.hpp"
#include "planted/documents.hpp"
#include "spike/disjoint_search.hpp"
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

Component find_by_baseline(const BaselineTask& task) {
  const Method method = task.options.method;
  if (task.array.residual.largest() == 0) return first_indices(task.problem, method);
  task.monitor.begin_stage(name_of(method));
  const Proposal proposal = baseline_for(method).propose(task);
  task.monitor.begin_stage("fitting weights");
  Component component{
      fit_weights(gradient_of(task.array.residual), task.problem, proposal.modes, task.monitor)};
  component.upper_bound = proposal.upper_bound;
  return component;
}

/// On a copy of the array without the erased slices, so that no method need know of them.
Component find_among_remaining(const BaselineTask& task, const Residual& erased) {
  std::vector<Factor> remaining(task.problem.factors());
  for (int factor = 0; factor < task.problem.factors(); ++factor)
    remaining[factor].support = erased.remaining(factor);
  SpikeProblem smaller = task.problem;
  smaller.sizes = task.problem.sized_like(remaining).k;
  Component component = find_by_baseline(
      {task.array.block(remaining, task.monitor), smaller, task.options, task.sigma, task.monitor});
  for (int factor = 0; factor < smaller.factors(); ++factor) {
    for (Index& index : component.modes[factor].support) index = remaining[factor].support[index];
  }
  return component;
}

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
  const double sdp_bytes = sdp_bytes_per_entry * problem.volume(problem.sizes);
  require(options.method != Method::sdp || sdp_bytes <= installed_memory(),
          "the sdp method needs {:.3g} GB of memory at size {}, and the machine has {:.3g} GB",
          sdp_bytes / 1e9, problem.sizes[0], installed_memory() / 1e9);
  require(options.method != Method::sos || problem.k[0] <= largest_sos_support,
          "k is {}; for the sos method it must be at most {}", problem.k[0], largest_sos_support);
}

void run_baseline(Decomposer& decomposer, Monitor& monitor, RecoverResult& result) {
  const SerialBlas serial;
  const SpikeProblem problem = decomposer.models()[0];
  const Workspace space = decomposer.workspace(false);
  const PlainArray array({space.view(), nullptr}, decomposer.noise().largest);
  Residual erased(space.view());
  const auto find = [&](int found) {
    const BaselineTask task{array, problem, result.settings,
                            result.sigma * std::sqrt(decomposer.known_share()), monitor};
    return found == 0 ? find_by_baseline(task) : find_among_remaining(task, erased);
  };
  find_disjoint({find}, erased, decomposer, monitor, result);
}

}  // namespace planted
