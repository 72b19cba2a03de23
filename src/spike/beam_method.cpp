#include "spike/beam_method.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "spike/beam.hpp"
#include "spike/power.hpp"
#include "spike/spectral.hpp"
#include "tensor/general_table.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

using Start = std::vector<Factor>;

constexpr double rounds_per_climb = 8;
constexpr double share_of_restarts = 0.125;  ///< Random starts' work, beside the beam's.

std::unique_ptr<Table> byte_table(const Residual& residual, const Problem& problem,
                                  Monitor& monitor) {
  if (problem.symmetric()) return std::make_unique<SymmetricTable>(residual, monitor);
  return std::make_unique<GeneralTable>(residual, monitor);
}

Start random_start(const Problem& problem, RandomKey key) {
  RandomStream random(key);
  Start start(problem.factors());
  for (int factor = 0; factor < problem.factors(); ++factor) {
    start[factor].support = random.distinct(problem.k[factor], problem.sizes[factor]);
    std::ranges::sort(start[factor].support);
    start[factor].weights.resize(problem.k[factor]);
    for (double& weight : start[factor].weights) weight = random.uniform() - 0.5;
  }
  return start;
}

Factor without(Factor factor, Index place) {
  factor.support.erase(factor.support.begin() + place);
  factor.weights.erase(factor.weights.begin() + place);
  return factor;
}

/// An unfolding shows a spike from a strength of about cells^(1/4), however large k is. Where that
/// rivals the beam, it is tried by the first stage that can afford it, or else by the last.
bool wants_spectral(const Problem& problem, double work, bool last) {
  return std::pow(problem.volume(problem.sizes), 0.25) < 2 * beam_threshold(problem, work) &&
         (last || spectral_passes * table_pass_work(problem) <= work);
}

/// The best spike reached so far by climbs under one rule.
class Leader {
 public:
  Leader(const Table& table, const Problem& problem, ClimbRule rule)
      : gradient_(gradient_of(table)), problem_(&problem), rule_(rule) {}

  [[nodiscard]] const Spike& spike() const { return spike_; }
  [[nodiscard]] double merit() const { return problem_->merit(spike_.strength); }

  /// Only the very first climb goes ahead when the monitor says stop: there must be an answer.
  void climb_from(Index count, const std::function<Start(Index)>& start) {
    constexpr Index batch_size = 256;
    for (Index first = 0; first < count && (first == 0 || !rule_.monitor->should_stop());
         first += batch_size) {
      std::vector<Spike> reached(std::min(batch_size, count - first));
      parallel_for(std::ssize(reached), [&](Index at) {
        if ((at > 0 || !spike_.modes.empty()) && rule_.monitor->should_stop()) return;
        reached[at] = climb(gradient_, *problem_, start(first + at), rule_);
      });
      for (Spike& spike : reached) {
        if (spike.modes.empty()) continue;
        if (spike_.modes.empty() || problem_->merit(spike.strength) > merit())
          spike_ = std::move(spike);
      }
    }
  }

  void climb_from(const std::vector<Start>& starts) {
    climb_from(std::ssize(starts), [&](Index at) { return starts[at]; });
  }

 private:
  Gradient gradient_;
  const Problem* problem_;
  ClimbRule rule_;
  Spike spike_;
};

/// A search of the byte table, in stages of growing work. It keeps both the best flat spike and
/// the best with free weights.
class Stages {
 public:
  Stages(const Residual& residual, const Problem& problem, std::uint64_t seed, Monitor& monitor)
      : table_(byte_table(residual, problem, monitor)),
        problem_(&problem),
        monitor_(&monitor),
        seed_(seed),
        flat_(*table_, problem, {.flat = true, .tolerance = 1e-9, .monitor = &monitor}),
        free_(*table_, problem, {.tolerance = 1e-2, .monitor = &monitor}) {}

  [[nodiscard]] const Leader& flat() const { return flat_; }
  [[nodiscard]] const Leader& free() const { return free_; }

  void run(double work, bool last) {
    const double climbs = work / (rounds_per_climb * power_round_work(*problem_));
    std::vector<Start> starts =
        grow_beam(*table_, *problem_, plan_beam(*problem_, work), *monitor_);
    starts.resize(std::min(starts.size(), 2 + static_cast<std::size_t>(climbs)));
    if (!spectral_tried_ && wants_spectral(*problem_, work, last)) {
      spectral_tried_ = true;
      if (auto start = spectral_start(*table_, *problem_, *monitor_)) starts.push_back(*start);
    }
    free_.climb_from(starts);
    const auto restarts = 1 + static_cast<std::uint32_t>(share_of_restarts * climbs);
    free_.climb_from(restarts, [&](Index at) {
      return random_start(*problem_,
                          {seed_, Purpose::starts, drawn_ + static_cast<std::uint32_t>(at)});
    });
    drawn_ += restarts;
    starts.push_back(free_.spike().modes);
    flat_.climb_from(starts);
    if (problem_->symmetric() && problem_->k[0] > 1) {
      // An index in the support votes for itself; leaving it out lets a better one take its place.
      const Factor present = flat_.spike().modes[0];
      flat_.climb_from(std::min<Index>(problem_->k[0], restarts),
                       [&](Index place) { return Start{without(present, place)}; });
    }
    free_.climb_from({flat_.spike().modes});
  }

 private:
  std::unique_ptr<Table> table_;
  const Problem* problem_;
  Monitor* monitor_;
  std::uint64_t seed_;
  Leader flat_;
  Leader free_;
  std::uint32_t drawn_ = 0;
  bool spectral_tried_ = false;
};

/// The work of each stage. The first costs about as much as reading the array, so that a strong
/// signal returns at once; all but the last add up to a fraction of it.
std::vector<double> stage_works(const Problem& problem, double effort) {
  constexpr double growth = 6;
  const double least = effort * std::max(1e6, problem.volume(problem.sizes) / 16);
  std::vector<double> works{effort * default_work(problem)};
  while (works.front() / growth >= least) works.insert(works.begin(), works.front() / growth);
  return works;
}

/// How far the leaders stand above what noise reaches, in noise deviations. These are union bounds
/// for Gaussian noise, used only to steer the search.
double margin(const Stages& stages, const Problem& problem, double sigma) {
  double weights = 0;
  for (const Index k : problem.k) {
    weights += std::sqrt(static_cast<double>(problem.symmetric() ? problem.order * k : k));
  }
  return std::max(
      (stages.flat().merit() / sigma) - std::sqrt(2 * problem.log_candidates()),
      (stages.free().merit() / sigma) - std::sqrt(2 * problem.log_supports()) - weights);
}

/// Near the information limit, free weights fit noise that can tip the choice of the last index.
/// So the flat spike is preferred there, unless they gain more than a chi-square variable would.
bool looks_flat(const Stages& stages, const Problem& problem, double sigma) {
  const auto freedom =
      static_cast<double>(std::reduce(problem.k.begin(), problem.k.end()) - problem.factors());
  const double flat = std::pow(stages.flat().merit() / sigma, 2);
  const double free = std::pow(stages.free().merit() / sigma, 2);
  return flat < 8 * problem.log_candidates() &&
         free - flat < freedom + (4 * std::sqrt(2 * freedom));
}

}  // namespace

Spike find_by_beam(const Residual& residual, const Problem& problem, const BeamSettings& settings,
                   Monitor& monitor) {
  monitor.begin_stage("preparing");
  Stages stages(residual, problem, settings.seed, monitor);
  const std::vector<double> works = stage_works(problem, settings.effort);
  const double sigma = std::max(settings.sigma, std::numeric_limits<double>::min());
  monitor.begin_stage("beam search", std::log(std::reduce(works.begin(), works.end())));
  double before = -1;
  for (const double work : works) {
    stages.run(work, work == works.back());
    // A narrow lead over the noise counts only once a wider beam has failed to better it.
    const bool confirmed = stages.free().merit() <= before * 1.001;
    if (margin(stages, problem, sigma) > (confirmed ? 0 : 1) || monitor.should_stop()) break;
    before = stages.free().merit();
  }

  // The array itself has the last word, since the table is rounded.
  const Gradient exact = gradient_of(residual);
  const bool flat = looks_flat(stages, problem, sigma);
  const Spike chosen =
      climb(exact, problem, (flat ? stages.flat() : stages.free()).spike().modes,
            {.flat = flat, .tolerance = 1e-7, .most_rounds = 200, .monitor = &monitor});
  return fit_weights(exact, problem, chosen.modes, monitor);
}

Spike quick_flat_spike(const Residual& residual, const Problem& problem, Monitor& monitor) {
  Stages stages(residual, problem, 0, monitor);
  stages.run(std::max(4e6, stage_works(problem, 1).front()), false);
  return stages.flat().spike();
}

}  // namespace planted
