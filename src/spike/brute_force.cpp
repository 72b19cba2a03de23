#include "spike/brute_force.hpp"

#include <cmath>
#include <numbers>
#include <optional>

#include "core/distributions.hpp"
#include "core/require.hpp"
#include "spike/beam_method.hpp"
#include "spike/disjoint_search.hpp"
#include "spike/exact_search.hpp"
#include "spike/largest_entries.hpp"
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
Maximiser maximise(const Copy& copy, const SpikeProblem& problem, Conductor& conductor,
                   Monitor& monitor) {
  constexpr double long_search = 256;  // Candidates per cell of the array.
  const Residual& residual = *copy.residual;
  Incumbent incumbent(copy, problem);
  incumbent.offer(first_candidate(residual, problem));
  // All candidates tie on a copy of zeros, and none could be pruned.
  if (residual.largest() == 0 && copy.split == nullptr) return {incumbent.best(), true};
  const auto work = [&](const Trade& trade) {
    monitor.begin_stage("preparing");
    if (problem.log_candidates() > std::log(long_search * problem.volume(problem.sizes))) {
      offer_beam_candidate(residual, problem, incumbent, monitor);
    }
    if (monitor.cancelled()) return;
    (problem.symmetric() ? search_symmetric : search_general)(copy, problem, incumbent, trade,
                                                              monitor);
  };
  const bool exact = conductor.conduct({copy, &problem, &incumbent, work});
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

/// Algorithm 2, on what earlier components have left.
class LimitedSearch {
 public:
  LimitedSearch(const Residual& residual, const SpikeProblem& problem, const RecoverResult& result)
      : residual_(&residual), problem_(&problem), options_(&result.settings), search_(problem) {
    search_.k = options_->t;
    if (!options_->split) return;
    require(result.sigma > 0,
            "most entries are equal, so the split has no noise level; give sigma, or do not split");
    const int along = problem.symmetric() ? problem.order - 1 : search_order(search_).back();
    split_.emplace(result.shape, problem.symmetric(), along, result.sigma, options_->seed);
  }

  [[nodiscard]] Component find(Conductor& conductor, Monitor& monitor) const {
    const Gradient unsplit = gradient_of(*residual_);
    auto [v, exact] = maximise(copy(1), search_, conductor, monitor);
    if (v.strength < 0 && !problem_->strength_has_sign()) negate(v.modes.back());

    // Remark 9: weights by power iteration on the support, for the sign that the search found.
    SpikeProblem fit = *problem_;
    if (fit.strength_has_sign()) fit.sign = fit.direction_for(v.strength);
    const auto supports = read_supports(copy(-1), fit, v.modes, options_->contraction);
    return {fit_weights(unsplit, fit, supports, monitor),
            Search{.modes = v.modes,
                   .value = value_at(unsplit, v.modes) / length(),
                   .exact = exact,
                   .log10_candidates = search_.log_candidates() / std::numbers::ln10}};
  }

  /// The maximiser was chosen without the second copy, where noise gives it a standard normal
  /// value.
  [[nodiscard]] double held_out_value(const Search& search) const {
    const double direction = copy(1).value(search.modes) < 0 ? -1 : 1;
    return direction * copy(-1).value(search.modes) / length() / std::numbers::sqrt2 /
           split_.value().sigma();
  }

 private:
  [[nodiscard]] Copy copy(int side) const { return {residual_, split_ ? &*split_ : nullptr, side}; }
  [[nodiscard]] double length() const { return std::sqrt(search_.volume(search_.k)); }

  const Residual* residual_;
  const SpikeProblem* problem_;
  const RecoverOptions* options_;
  SpikeProblem search_;
  std::optional<Split> split_;
};

}  // namespace

void brute_force(Decomposer& decomposer, Conductor& conductor, Monitor& monitor,
                 RecoverResult& result) {
  RecoverOptions& options = result.settings;
  const SpikeProblem problem = decomposer.models()[0];
  if (decomposer.judge().symmetry().full) options.contraction = Contraction::symmetric;
  const Workspace space = decomposer.workspace(false);
  Residual residual(space.view());
  residual.set_largest(decomposer.noise().largest);
  const LimitedSearch limited(residual, problem, result);
  const double split_sigma = result.sigma;

  const auto find = [&](int found) {
    if (conductor.resumes()) monitor.share_time(1);
    if (found > 0) residual.measure(monitor);
    return limited.find(conductor, monitor);
  };
  const auto retest = [&](Component& component, int found) {
    if (options.test != SignificanceTest::holdout) return;
    Significance& significance = component.significance;
    const double held_out = log_normal_tail(limited.held_out_value(component.search.value())) +
                            std::log(options.components.value_or(found + 1));
    // The copies are independent only for Gaussian noise. Other noise must pass the bound too.
    const double least = significance.null == Null::gaussian ? held_out : significance.log_p_value;
    significance.log_p_value = std::min(0.0, std::max(held_out, least));
  };
  find_disjoint({find, retest}, residual, decomposer, monitor, result);
  result.sigma = split_sigma;
}

}  // namespace planted
