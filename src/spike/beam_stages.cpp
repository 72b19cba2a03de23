#include "spike/beam_stages.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "spike/beam.hpp"
#include "spike/spectral.hpp"

namespace planted {
namespace {

using Start = Leader::Start;

Start random_start(const SpikeProblem& problem, RandomKey key) {
  RandomStream random(key);
  Start start(problem.factors());
  for (int factor = 0; factor < problem.factors(); ++factor) {
    // A climb takes any size, and drawing a huge support would cost more than its first round.
    const Index count = std::min<Index>(problem.k[factor], 4096);
    start[factor].support = random.distinct(count, problem.sizes[factor]);
    std::ranges::sort(start[factor].support);
    start[factor].weights.resize(count);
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
bool wants_spectral(const SpikeProblem& problem, double work, bool last) {
  return std::pow(problem.volume(problem.sizes), 0.25) < 2 * beam_threshold(problem, work) &&
         (last || spectral_passes * table_pass_work(problem) <= work);
}

/// Random starts get an eighth of the beam's work, but up to all of it for the first few dozen: a
/// beam crowds onto one of several strong components, and they do not.
Index count_restarts(double affordable) {
  constexpr double few_dozen = 48;
  return 1 + static_cast<Index>(std::max(affordable / 8, std::min(affordable, few_dozen)));
}

}  // namespace

void Leader::climb_from(Index count, const std::function<Start(Index)>& start) {
  constexpr Index batch_size = 256;
  for (Index first = 0; first < count; first += batch_size) {
    std::vector<Spike> reached(std::min(batch_size, count - first));
    parallel_for(std::ssize(reached), [&](Index at) {
      if ((at > 0 || !spike_.modes.empty()) && rule_.monitor->should_stop()) return;
      reached[at] = climb(gradient_, *problem_, start(first + at), rule_);
    });
    for (Spike& spike : reached) {
      if (spike.modes.empty()) return;
      if (spike_.modes.empty() || problem_->merit(spike.strength) > merit())
        spike_ = std::move(spike);
    }
  }
}

void Leader::climb_from(const std::vector<Start>& starts) {
  climb_from(std::ssize(starts), [&](Index at) { return starts[at]; });
}

BeamStages::BeamStages(const Table& table, const SpikeProblem& problem, std::uint64_t seed,
                       Monitor& monitor)
    : table_(&table),
      problem_(&problem),
      monitor_(&monitor),
      seed_(seed),
      flat_(*table_, problem, {.flat = true, .tolerance = 1e-9, .monitor = &monitor}),
      free_(*table_, problem, {.tolerance = 1e-3, .monitor = &monitor}) {}

void BeamStages::run(double work, bool last, double sigma) {
  constexpr double rounds_per_climb = 8;
  const double affordable = work / (rounds_per_climb * power_round_work(*problem_));
  std::vector<Start> starts =
      grow_beam(*table_, *problem_, plan_beam(*problem_, work, sigma * table_->scale()), *monitor_);
  starts.resize(std::min(starts.size(), 2 + static_cast<std::size_t>(affordable)));
  if (!spectral_tried_ && wants_spectral(*problem_, work, last)) {
    spectral_tried_ = true;
    if (auto start = spectral_start(*table_, *problem_, *monitor_)) starts.push_back(*start);
  }
  free_.climb_from(starts);
  const Index restarts = count_restarts(affordable);
  free_.climb_from(restarts, [&](Index at) {
    const auto task = starts_drawn_ + static_cast<std::uint32_t>(at);
    return random_start(*problem_, {.seed = seed_, .purpose = Purpose::starts, .task = task});
  });
  starts_drawn_ += restarts;

  starts.push_back(free_.spike().modes);
  flat_.climb_from(starts);
  if (problem_->symmetric() && problem_->k[0] > 1) {
    // An index in the support votes for itself; leaving it out lets a better one take its place.
    const Factor present = flat_.spike().modes[0];
    flat_.climb_from(std::min(problem_->k[0], restarts),
                     [&](Index place) { return Start{without(present, place)}; });
  }
  free_.climb_from({flat_.spike().modes});
}

}  // namespace planted
