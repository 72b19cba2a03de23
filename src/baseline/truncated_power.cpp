// Yuan and Zhang's truncated power iteration, from random starts.
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "baseline/methods.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "spike/beam_method.hpp"
#include "spike/power.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

struct Restart {
  double merit = std::numeric_limits<double>::lowest();
  Index number = 0;
  std::vector<Factor> modes = {};

  [[nodiscard]] bool beats(const Restart& other) const {
    return merit > other.merit || (merit == other.merit && number < other.number);
  }
};

std::vector<Factor> random_sparse_start(const SpikeProblem& problem, RandomKey key) {
  RandomStream random(key);
  std::vector<Factor> start(problem.factors());
  for (int factor = 0; factor < problem.factors(); ++factor) {
    Factor& mode = start[factor];
    mode.support = random.distinct(problem.k[factor], problem.sizes[factor]);
    std::ranges::sort(mode.support);
    mode.weights.resize(mode.support.size());
    for (double& weight : mode.weights) weight = random.sign();
  }
  return start;
}

/// Bytes are scaled to the largest entry. A general spike can always take that entry in, but a
/// symmetric one may not, and then the rounding must be finer than the noise.
std::unique_ptr<Table> table_for_power(const BaselineTask& task) {
  constexpr double widest_range = 50;
  const Residual& array = task.array.residual;
  if (task.problem.symmetric() && array.largest() > widest_range * task.sigma / array.order())
    return std::make_unique<SymmetricTable>(array, nullptr, task.monitor);
  return byte_table(array, task.problem, task.monitor);
}

}  // namespace

int default_restarts(const SpikeProblem& problem) {
  constexpr double passes = 200;  // Over the array, in all.
  constexpr double usual_rounds = 10;
  const double affordable =
      passes * problem.volume(problem.sizes) / (usual_rounds * cells_per_round(problem, false));
  return static_cast<int>(std::clamp(affordable, 20.0, 1000.0));
}

Proposal by_truncated_power(const BaselineTask& task) {
  const SpikeProblem& problem = task.problem;
  const int restarts = task.options.restarts.value();
  const auto table = table_for_power(task);
  const Gradient rounded = gradient_of(*table);
  task.monitor.begin_stage("power", std::log(restarts));
  std::vector<Restart> best(thread_count());
  parallel_ranges(restarts, 8, [&](Index begin, Index end) {
    for (Index number = begin; number < end; ++number) {
      if (number > 0 && task.monitor.should_stop()) return;
      const RandomKey key{task.options.seed, Purpose::starts, static_cast<std::uint32_t>(number)};
      Spike spike = climb(rounded, problem, random_sparse_start(problem, key),
                          {.tolerance = 0.01, .monitor = &task.monitor});
      Restart reached{problem.merit(spike.strength), number, std::move(spike.modes)};
      if (reached.beats(best[thread_slot()])) best[thread_slot()] = std::move(reached);
      task.monitor.advance(1);
    }
  });
  // The table is rounded, so the winner's iteration ends on the array itself.
  const Restart& winner = *std::ranges::min_element(best, &Restart::beats);
  return {climb(gradient_of(task.array.residual), problem, winner.modes,
                {.tolerance = 1e-7, .most_rounds = 200, .monitor = &task.monitor})
              .modes};
}

}  // namespace planted
