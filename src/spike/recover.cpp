#include "planted/recover.hpp"

#include "core/monitor.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "spike/beam_method.hpp"
#include "spike/brute_force.hpp"
#include "spike/problem.hpp"
#include "spike/settings.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/residual.hpp"

namespace planted {
namespace {

/// Checks the options, and fills in what they leave open.
SpikeProblem settle(const Shape& shape, RecoverOptions& options) {
  SpikeProblem problem = make_problem(shape, options.k, options.model);
  settle_common(shape, options);
  if (!options.components) options.components = 1;
  require(options.sign != Sign::negative || problem.strength_has_sign(),
          "only the symmetric model at even order has negative strengths; here the weights carry "
          "the sign");
  if (problem.strength_has_sign() && options.sign != Sign::any) {
    problem.sign = options.sign == Sign::positive ? 1 : -1;
  }
  options.model = problem.model();
  options.k = problem.k;
  if (options.method == Method::brute_force) {
    options.t = counts_per_factor("t", options.t.empty() ? std::vector<Index>{1} : options.t, "k",
                                  problem.k);
  }
  return problem;
}

void check_range(double largest) {
  require(largest > 0, "every entry of the array is zero");
  require(largest >= 1e-280 && largest <= 1e280,
          "the largest entry has magnitude {:.3g}; rescale the array to between 1e-280 and 1e280",
          largest);
}

void deflate(Residual& residual, const SpikeProblem& problem, const NoiseSample& noise,
             Monitor& monitor, RecoverResult& result) {
  const RecoverOptions& options = result.settings;
  std::vector<Spike> found;
  while (std::ssize(found) < options.components) {
    if (!found.empty()) {
      if (monitor.should_stop()) return;
      residual.subtract(found.back());
      residual.measure(monitor);
    }
    const BeamSettings settings{.sigma = result.sigma > 0 ? result.sigma : noise.root_mean_square(),
                                .effort = options.effort,
                                .seed = options.seed};
    found.push_back(find_by_beam(residual, problem, settings, monitor));
    make_canonical(found.back(), problem);
    result.components.push_back({found.back(), {}});
    if (!options.sigma) result.sigma = noise.sigma(found);
  }
}

void run(Residual& residual, const SpikeProblem& problem, Monitor& monitor, RecoverResult& result) {
  RecoverOptions& options = result.settings;
  monitor.begin_stage("reading");
  residual.measure(monitor);
  check_range(residual.largest());
  const NoiseSample noise(residual, problem.symmetric());
  result.sigma = options.sigma ? *options.sigma : noise.sigma();
  if (options.method == Method::beam) return deflate(residual, problem, noise, monitor, result);

  require(result.sigma > 0 || !options.split,
          "most entries are zero, so the split has no noise level; give sigma, or do not split");
  if (noise.symmetric_data()) options.contraction = Contraction::symmetric;
  brute_force(residual, problem, monitor, result);
}

}  // namespace

RecoverResult recover(const TensorView& tensor, const RecoverOptions& options) {
  Monitor monitor(options.control);
  RecoverResult result{.components = {}, .shape = tensor.shape, .settings = options};
  result.settings.control.on_progress = {};
  const SpikeProblem problem = settle(tensor.shape, result.settings);
  Residual residual(tensor);
  with_threads(options.control.threads, [&] {
    try {
      run(residual, problem, monitor, result);
    } catch (const Cancelled&) {
      result.status = Status::cancelled;
    }
  });
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted
