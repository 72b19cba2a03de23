#include "spike/brute_force.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "spike/beam_method.hpp"
#include "spike/exact_search.hpp"
#include "spike/weights.hpp"

namespace planted {
namespace {

/// The lexicographically first candidate.
std::vector<Factor> first_candidate(const Residual& residual, const SpikeProblem& problem) {
  std::vector<Factor> signs;
  for (int factor = 0; factor < problem.factors(); ++factor) {
    std::vector<Index> support = residual.remaining(factor);
    support.resize(problem.k[factor]);
    signs.push_back({support, std::vector<double>(support.size(), 1)});
  }
  return signs;
}

/// A good candidate lets a long search prune from its start, and is what a time limit returns.
void offer_beam_candidate(const Residual& residual, const SpikeProblem& problem,
                          Incumbent& incumbent, Monitor& monitor) {
  std::vector<Factor> signs = quick_flat_spike(residual, problem, monitor).modes;
  for (int factor = 0; factor < problem.factors(); ++factor) {
    const auto erased = [&](Index index) { return residual.erased(factor, index); };
    if (std::ranges::any_of(signs[factor].support, erased)) return;
    keep_signs(signs[factor].weights);
  }
  incumbent.offer(std::move(signs));
}

struct Maximiser {
  Spike spike;  ///< As Incumbent::best.
  bool exact;
};

/// Step 1 of Algorithm 2.
Maximiser maximise(const Copy& copy, const SpikeProblem& problem, Monitor& monitor) {
  constexpr double long_search = 256;  // Candidates per cell of the array.
  const Residual& residual = *copy.residual;
  Incumbent incumbent(copy, problem);
  incumbent.offer(first_candidate(residual, problem));
  // All candidates tie on a copy of zeros, and none could be pruned.
  if (residual.largest() == 0 && copy.split == nullptr) return {incumbent.best(), true};
  monitor.begin_stage("preparing");
  if (problem.log_candidates() > std::log(long_search * problem.volume(problem.sizes))) {
    offer_beam_candidate(residual, problem, incumbent, monitor);
  }
  const bool exact = !monitor.cancelled() &&
                     (problem.symmetric() ? search_symmetric(copy, problem, incumbent, monitor)
                                          : search_general(copy, problem, incumbent, monitor));
  return {incumbent.best(), exact};
}

/// Steps 2 and 3: the k indices that agree most with v, scored on the other copy.
std::vector<Factor> read_supports(const Copy& copy, const SpikeProblem& problem,
                                  std::span<const Factor> v, Contraction contraction) {
  std::vector<Factor> supports;
  for (int factor = 0; factor < problem.factors(); ++factor) {
    const std::vector<Index> indices = copy.residual->remaining(factor);
    const auto contract = [&](int mode) { return copy.contract(v, mode, indices); };
    const int free_mode = problem.symmetric() ? problem.order - 1 : factor;
    const bool average = problem.symmetric() && contraction == Contraction::symmetric;
    const auto scores = average ? mean_over_modes(problem.order, contract) : contract(free_mode);
    supports.push_back(largest_entries(scores, indices, problem.k[factor]));
  }
  return supports;
}

}  // namespace

void brute_force(Residual& residual, const SpikeProblem& problem, Monitor& monitor,
                 RecoverResult& result) {
  const RecoverOptions& options = result.settings;
  SpikeProblem search = problem;
  search.k = options.t;
  std::optional<Split> split;
  if (options.split) {
    const int along = problem.symmetric() ? problem.order - 1 : search_order(search).back();
    split.emplace(result.shape, problem.symmetric(), along, result.sigma, options.seed);
  }
  const Copy first{.residual = &residual, .split = split ? &*split : nullptr, .side = 1};
  const Copy second{.residual = &residual, .split = first.split, .side = -1};
  const Gradient unsplit = gradient_of(residual);

  for (int left = options.components.value_or(1); left > 0; --left) {
    monitor.share_time(left);
    if (!result.components.empty()) {
      if (monitor.should_stop()) return;
      residual.erase(result.components.back().modes);
      residual.measure(monitor);
    }
    auto [v, exact] = maximise(first, search, monitor);
    if (v.strength < 0 && !problem.strength_has_sign()) negate(v.modes.back());

    // Remark 9: weights by power iteration on the support, for the sign that the search found.
    SpikeProblem fit = problem;
    if (problem.strength_has_sign()) fit.sign = problem.direction_for(v.strength);
    Spike spike = fit_weights(
        unsplit, fit, read_supports(second, problem, v.modes, options.contraction), monitor);
    make_canonical(spike, problem);
    const double value = value_at(unsplit, v.modes) / std::sqrt(search.volume(search.k));
    result.components.push_back(
        {spike, Search{.modes = v.modes,
                       .value = value,
                       .exact = exact,
                       .log10_candidates = search.log_candidates() / std::numbers::ln10}});
  }
}

}  // namespace planted
