#include "spike/beam_method.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "spike/beam_plan.hpp"
#include "spike/beam_stages.hpp"
#include "spike/weights.hpp"
#include "tensor/general_table.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

/// Compares the leaders with Gaussian noise. This steers the search, and proves nothing.
class BeamJudge {
 public:
  BeamJudge(const BeamStages& stages, const SpikeProblem& problem, double sigma)
      : stages_(&stages),
        problem_(&problem),
        sigma_(std::max(sigma, std::numeric_limits<double>::min())) {}

  /// How far the leaders stand above the union bounds on noise, in deviations.
  [[nodiscard]] double lead() const {
    double free_bound = std::sqrt(2 * problem_->log_supports());
    for (const Index k : problem_->k) free_bound += std::sqrt(problem_->modes_per_factor() * k);
    return std::max(flat() - flat_bound(), free() - free_bound);
  }

  /// Whether a beam with this much work would seldom miss a spike as strong as the best.
  [[nodiscard]] bool within_easy_reach(double work) const {
    return free() > 1.25 * beam_threshold(*problem_, work);
  }

  /// Whether the indices outside the best spike score like noise. In real arrays they seldom do.
  [[nodiscard]] bool isolated() const {
    const std::vector<Factor>& modes = stages_->free().spike().modes;
    const Gradient gradient = gradient_of(stages_->table());
    double squares = 0;
    double outside = 0;
    for (int factor = 0; factor < problem_->factors(); ++factor) {
      std::vector<double> scores = gradient(modes, factor, {});
      for (const Index index : modes[factor].support) scores[index] = 0;
      for (const double score : scores) squares += (score / sigma_) * (score / sigma_);
      outside += static_cast<double>(problem_->sizes[factor] - problem_->k[factor]);
    }
    // Symmetrising divides the variance by the order.
    return squares * problem_->order / problem_->factors() <= 1.1 * chi_square_reach(outside);
  }

  /// Near the information limit, free weights fit noise that can tip the choice of the last index.
  /// So an isolated spike is taken to be flat unless they gain more than noise would give them.
  [[nodiscard]] bool looks_flat() const {
    // What noise alone could give is no spike, and simply gets its best fit.
    if (flat() < std::max(flat_bound() - 0.5, 6.0)) return false;
    const Index freedom = std::reduce(problem_->k.begin(), problem_->k.end()) - problem_->factors();
    const double gain = (free() - flat()) * (free() + flat());
    return gain < chi_square_reach(static_cast<double>(freedom)) && isolated();
  }

 private:
  /// Four deviations above the mean.
  static double chi_square_reach(double freedom) { return freedom + (4 * std::sqrt(2 * freedom)); }

  [[nodiscard]] double flat_bound() const { return std::sqrt(2 * problem_->log_candidates()); }
  [[nodiscard]] double flat() const { return stages_->flat().merit() / sigma_; }
  [[nodiscard]] double free() const { return stages_->free().merit() / sigma_; }

  const BeamStages* stages_;
  const SpikeProblem* problem_;
  double sigma_;
};

/// The symmetric model with k = 1 has nothing to grow.
Spike best_diagonal_entry(const Residual& residual, const SpikeProblem& problem) {
  const Gradient exact = gradient_of(residual);
  Spike best;
  for (Index index = 0; index < problem.sizes[0]; ++index) {
    const std::vector<Factor> single{{.support = {index}, .weights = {1}}};
    const double value = value_at(exact, single);
    if (index == 0 || problem.merit(value) > problem.merit(best.strength)) best = {value, single};
  }
  return best;
}

Spike search_table(const Table& table, const Residual& residual, const SpikeProblem& problem,
                   const BeamSettings& settings, Monitor& monitor) {
  BeamStages stages(table, problem, settings.seed, monitor);
  const BeamJudge judge(stages, problem, settings.sigma);
  const std::vector<double> works = stage_works(problem, settings.effort);
  monitor.begin_stage("beam search", std::log(std::reduce(works.begin(), works.end())));
  double before = std::numeric_limits<double>::lowest();
  for (const double work : works) {
    // Looking ahead assumes noise around the spike, so the earlier stages do without.
    const bool last = work == works.back();
    stages.run(work, last, last ? settings.sigma : 0);
    // A narrow lead, one among other structure, or a lucky find that a stronger spike might lie
    // behind, counts only once a wider stage cannot better it.
    const bool confirmed = stages.free().merit() - before <= 1e-3 * std::abs(stages.free().merit());
    const bool settled =
        confirmed ? judge.lead() > 0
                  : judge.lead() > 1 && judge.within_easy_reach(work) && judge.isolated();
    if (settled || last || monitor.should_stop()) break;
    before = stages.free().merit();
  }

  // The array itself has the last word, since the table is rounded.
  monitor.begin_stage("fitting weights");
  const Gradient exact = gradient_of(residual);
  const bool flat = judge.looks_flat();
  const Spike chosen =
      climb(exact, problem, (flat ? stages.flat() : stages.free()).spike().modes,
            {.flat = flat, .tolerance = 1e-7, .most_rounds = 200, .monitor = &monitor});
  return fit_weights(exact, problem, chosen.modes, monitor);
}

}  // namespace

std::unique_ptr<Table> byte_table(const Residual& residual, const SpikeProblem& problem,
                                  Monitor& monitor) {
  if (problem.symmetric()) return std::make_unique<SymmetricTable>(residual, monitor);
  return std::make_unique<GeneralTable>(residual, monitor);
}

Spike find_by_beam(const Residual& residual, const SpikeProblem& problem,
                   const BeamSettings& settings, Monitor& monitor) {
  if (problem.symmetric() && problem.k[0] == 1) return best_diagonal_entry(residual, problem);
  monitor.begin_stage("preparing");
  Spike spike =
      search_table(*byte_table(residual, problem, monitor), residual, problem, settings, monitor);

  // Bytes are scaled to the largest entry. A general spike can always take that entry in, but a
  // symmetric one may not, and what it can take may then have been rounded away.
  if (!problem.symmetric() || problem.merit(spike.strength) >= residual.largest() / 2 ||
      monitor.should_stop()) {
    return spike;
  }
  monitor.begin_stage("preparing");
  const Spike finer = search_table(SymmetricTable(residual, nullptr, monitor), residual, problem,
                                   settings, monitor);
  return problem.merit(finer.strength) > problem.merit(spike.strength) ? finer : spike;
}

Spike quick_flat_spike(const Residual& residual, const SpikeProblem& problem, Monitor& monitor) {
  const auto table = byte_table(residual, problem, monitor);
  BeamStages stages(*table, problem, 0, monitor);
  stages.run(std::max(4e6, stage_works(problem, 1).front()), false);
  return stages.flat().spike();
}

}  // namespace planted
