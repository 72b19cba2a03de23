// A Decomposer's second look at the components that it has accepted.
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/random.hpp"
#include "spike/decomposer.hpp"
#include "spike/settings.hpp"
#include "spike/tail_bounds.hpp"
#include "spike/variance_shares.hpp"

namespace planted {

double Decomposer::furthest_left() const {
  return (noise().largest - std::abs(noise().standard.centre)) *
         noise().standard.usual_mirror_gain();
}

// Spikes that cancel each other have run into a flat valley, and another may lie lower.
void Decomposer::try_other_starts() {
  constexpr std::uint32_t tries = 3;
  constexpr int trial_sweeps = 40;  // Only the most promising start is fitted to the end.
  const int order = models_[0].order;
  if (!structured_ || !settings_->components || settings_->k.empty() ||
      !cancel_out(spikes(), order))
    return;
  const auto misfit = [&] {
    return length_about(left(), state_.fit.offset, first_noise_.largest, *monitor_);
  };
  const State first = state_;
  const double first_misfit = misfit();
  State best = state_;
  double least = std::numeric_limits<double>::infinity();
  std::uint32_t draws = 0;
  for (std::uint32_t tried = 0; tried < tries && !monitor_->should_stop(); ++tried) {
    for (Spike& spike : state_.fit.spikes) {
      spike.strength = 0;
      RandomStream random({settings_->seed, Purpose::starts, draws++});
      for (Factor& factor : spike.modes) {
        for (double& weight : factor.weights) weight = random.uniform();
        normalise(factor.weights);
      }
    }
    refit_all(Supports::moved, trial_sweeps);
    if (const double reached = misfit(); reached < least) {
      least = reached;
      best = state_;
    }
  }
  state_ = best;
  refit_all(Supports::moved);
  if (!(misfit() < first_misfit)) state_ = first;
  state_.noise = judge_(left());
}

void Decomposer::drop(std::size_t number) {
  const auto place = static_cast<Index>(number);
  state_.fit.spikes.erase(state_.fit.spikes.begin() + place);
  state_.components.erase(state_.components.begin() + place);
  settle();
}

// A spike inside another's block can be significant by making up for that one's error.
void Decomposer::drop_redundant() {
  const double unit = std::max(noise().standard.unit, 1e-7 * fitted_size());
  // A wild entry would swamp the sums of squares.
  const bool wild = furthest_left() > 1000 * unit;
  if (wild || noise().dependence.widespread || (structured_ && noise().standard.whitens())) return;
  for (std::size_t number = spikes().size(); number-- > 1 && !monitor_->should_stop();) {
    const Spike& spike = spikes()[number];
    const auto holds = [&](const Spike& other) {
      return &other != &spike && share_inside(spike, other, models_[0].order) > 0.5;
    };
    if (std::ranges::none_of(spikes(), holds)) continue;
    const SpikeProblem sized = model_of(spike).sized_like(spike.modes);
    const double before = scatter() / unit;
    const State whole = state_;
    drop(number);
    const double after = scatter() / unit;
    const double loss = std::sqrt(std::max(0.0, (after - before) * (after + before)));
    if (log_free_bound(sized, loss) < 0) state_ = whole;
  }
}

Significance Decomposer::retest(std::size_t number, bool afresh) const {
  const Spike& spike = spikes()[number];
  std::vector<Spike> others = spikes();
  others.erase(others.begin() + static_cast<Index>(number));
  const Examiner examiner(data_, others, model_of(spike), spike, judge_, freedom_, *monitor_);
  return significance_of(
      afresh ? examiner.within(judge_(Residual(data_, others))) : examiner.against(noise()),
      others.empty());
}

bool Decomposer::accept_if_confirmed(const Finding& finding) {
  accept(finding);
  for (std::size_t number = 0; number < spikes().size(); ++number) {
    state_.components[number].significance = retest(number);
    if (!is_significant(state_.components[number].significance, *settings_)) {
      take_back();
      return false;
    }
  }
  return true;
}

void Decomposer::review() {
  try_other_starts();
  // Outliers that are left now are no spikes.
  state_.outliers_matter |= noise().outliers && !noise().tied &&
                            furthest_left() > 1.25 * noise().reach() * noise().standard.unit;
  if (!spikes().empty() && wants_taming() != state_.tamed) settle();
  if (!settings_->components) drop_redundant();
  while (!spikes().empty() && settings_->test == SignificanceTest::bound) {
    std::vector<Significance> retested;
    retested.reserve(spikes().size());
    for (const Component& component : state_.components) {
      // A fit to noise leaves less noise behind, and would look better for it.
      retested.push_back(
          retest(retested.size(), !is_significant(component.significance, *settings_)));
    }
    const auto weakest = std::ranges::max_element(retested, {}, &Significance::log_p_value);
    if (settings_->components || is_significant(*weakest, *settings_)) {
      for (std::size_t number = 0; number < retested.size(); ++number) {
        state_.components[number].significance = retested[number];
      }
      return;
    }
    drop(weakest - retested.begin());
  }
}

}  // namespace planted
