#include "planted/recover.hpp"

#include <algorithm>

#include "baseline/baseline.hpp"
#include "core/counting.hpp"
#include "core/job.hpp"
#include "core/require.hpp"
#include "core/require_memory.hpp"
#include "limits/choose_t.hpp"
#include "recover/conducted.hpp"
#include "recover/recovery.hpp"
#include "spike/brute_force.hpp"
#include "spike/pursuit.hpp"
#include "spike/settings.hpp"
#include "tensor/preprocess.hpp"

namespace planted {
namespace {

SpikeProblem constrained(SpikeProblem problem, const RecoverOptions& options) {
  require(options.sign != Sign::negative || problem.strength_has_sign(),
          "only the symmetric model at even order has negative strengths; here the weights carry "
          "the sign");
  for (const Index mode : options.nonnegative) problem.nonnegative.set(mode % problem.factors());
  if (problem.strength_has_sign()) {
    if (options.sign != Sign::any) problem.sign = options.sign == Sign::positive ? 1 : -1;
  } else if (problem.last_signed_factor() < 0) {
    problem.sign = 1;
  }
  return problem;
}

/// The model, or the two that the data is to choose from.
std::vector<SpikeProblem> models_for(const Shape& shape, const RecoverOptions& options) {
  const std::vector<Index> k = options.k.empty() ? std::vector<Index>{1} : options.k;
  const SpikeProblem first = make_problem(shape, k, options.model);
  const bool open = first.symmetric() && options.k.empty() && options.model == Model::automatic &&
                    options.sign == Sign::any;
  if (!open) return {constrained(first, options)};
  const SpikeProblem general = constrained(make_problem(shape, k, Model::general), options);
  const bool modes_differ = general.nonnegative.any() && general.last_signed_factor() >= 0;
  if (modes_differ) return {general};
  return {constrained(first, options), general};
}

void settle_sizes(const SpikeProblem& problem, RecoverOptions& options) {
  if (!options.k.empty()) options.k = problem.k;
  if (options.method == Method::beam) return;
  const int components = options.components.value_or(1);
  for (int factor = 0; factor < problem.factors(); ++factor) {
    require(problem.k[factor] <= problem.sizes[factor] / components,
            "this method finds disjoint supports, and {} of size {} do not fit in a mode of {}",
            components, problem.k[factor], problem.sizes[factor]);
  }
  if (options.method != Method::brute_force) return settle_baseline(problem, options);
  require(problem.symmetric() || options.contraction == Contraction::symmetric,
          "the general model has no choice of contraction");
  if (options.choose_t) options.t = choose_t(problem, options);
  options.t =
      counts_per_factor("t", options.t.empty() ? std::vector<Index>{1} : options.t, "k", problem.k);
}

/// A mapped array can be larger than memory, and would be read through before a table is refused.
void check_tables_fit(const SpikeProblem& problem, Method method) {
  if (method != Method::beam && method != Method::brute_force) return;
  // The beam has a byte per mode, or else the symmetric table both wide and narrowed.
  const double beam_bytes = problem.symmetric() ? 3 : problem.order;
  const double copies = problem.symmetric() ? static_cast<double>(factorial(problem.order - 1)) : 1;
  const double bytes = (method == Method::beam ? beam_bytes : sizeof(float)) *
                       problem.volume(problem.sizes) / copies;
  require_memory(bytes, "searching this array needs at least");
}

void run(Tensor data, const std::vector<SpikeProblem>& models, Conductor& conductor,
         Monitor& monitor, RecoverResult& result) {
  const RecoverOptions& options = result.settings;
  monitor.begin_stage("reading");
  if (!options.center.empty() || !options.scale.empty()) {
    data = centre_and_scale(data.view, options.center, options.scale, monitor);
  }
  const bool unaided = options.method == Method::beam && !options.components && !options.sigma;
  if (auto rest = unaided ? without_odd_diagonal(data.view, monitor) : std::nullopt) {
    data = std::move(*rest);
    result.diagonal_ignored = true;
  }
  Decomposer decomposer(data.view, options, models, monitor);
  decomposer.report(result, false);
  if (options.method == Method::beam) return pursue(decomposer, monitor, result);
  if (options.method == Method::brute_force)
    return brute_force(decomposer, conductor, monitor, result);
  run_baseline(decomposer, monitor, result);
}

}  // namespace

RecoverResult run_recovery(const Shape& shape, const RecoverOptions& options,
                           const std::function<void(Monitor&, RecoverResult&)>& job) {
  Monitor monitor(options.control);
  RecoverResult result{.components = {}, .shape = shape, .settings = options};
  settle_common(shape, result.settings);
  if (!run_cancellable(options.control.threads, [&] { job(monitor, result); })) {
    result.ending = Ending::stopped;
  }
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

RecoverResult recover(const TensorView& tensor, const RecoverOptions& options) {
  Conductor alone;
  return recover(tensor, options, alone);
}

RecoverResult recover(const TensorView& tensor, const RecoverOptions& options,
                      Conductor& conductor) {
  check_shape(tensor.shape);
  return run_recovery(tensor.shape, options, [&](Monitor& monitor, RecoverResult& result) {
    const std::vector<SpikeProblem> models = models_for(tensor.shape, result.settings);
    settle_sizes(models[0], result.settings);
    check_tables_fit(models[0], options.method);
    result.settings.model = models.back().model();
    result.model_chosen = models.size() > 1;
    run({tensor, nullptr}, models, conductor, monitor, result);
  });
}

}  // namespace planted
