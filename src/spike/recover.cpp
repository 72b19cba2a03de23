#include "planted/recover.hpp"

#include "core/monitor.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "spike/beam_method.hpp"
#include "spike/brute_force.hpp"
#include "spike/problem.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/residual.hpp"

namespace planted {
namespace {

constexpr int most_components = 10000;
constexpr double most_effort = 1000;

void check_method_options(const RecoverOptions& options, const SpikeProblem& problem) {
  if (options.method == Method::beam) {
    require(options.t.empty() && options.split && options.contraction == Contraction::symmetric,
            "t, the split and the contraction belong to the brute-force method, not the beam");
    require(options.effort > 0 && options.effort <= most_effort,
            "effort is {}; it must be above 0 and at most {}", options.effort, most_effort);
    return;
  }
  require(options.effort == 1, "effort belongs to the beam; brute force works harder at larger t");
  require(problem.symmetric() || options.contraction == Contraction::symmetric,
          "the general model has no choice of contraction");
  for (int factor = 0; factor < problem.factors(); ++factor) {
    require(problem.k[factor] <= problem.sizes[factor] / options.components,
            "brute force finds disjoint supports, and {} of size {} do not fit in a mode of {}",
            options.components, problem.k[factor], problem.sizes[factor]);
  }
}

/// Checks the options, and fills in what they leave open.
SpikeProblem settle(const Shape& shape, RecoverOptions& options) {
  SpikeProblem problem = make_problem(shape, options.k, options.model);
  require(options.components >= 1 && options.components <= most_components,
          "components is {}; it must be between 1 and {}", options.components, most_components);
  require(!options.sigma || (*options.sigma > 0 && *options.sigma <= 1e280),
          "sigma is {}; it must be above 0 and at most 1e280", options.sigma.value_or(0));
  require(options.sign != Sign::negative || problem.strength_has_sign(),
          "only the symmetric model at even order has negative strengths; here the weights carry "
          "the sign");
  check_method_options(options, problem);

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
