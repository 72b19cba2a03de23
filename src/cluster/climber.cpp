#include "cluster/climber.hpp"

#include <algorithm>

#include "cluster/cuts.hpp"
#include "cluster/kmeans.hpp"

namespace planted {
namespace {

constexpr int lloyd_steps = 3;
constexpr double first_background = 0.05;
constexpr Patience brief{2, 0};
constexpr Patience trial{16, 5e-4};
constexpr int most_climbs = 40;
constexpr int most_refusals = 3;
// Estimates are rough, so a swap is tried even if it seems to lose a little.
constexpr double optimism = 1.5;

}  // namespace

Climber::Climber(Fitter fitter, std::optional<int> k, RandomKey key)
    : fitter_(std::move(fitter)), k_(k), random_(key) {}

void Climber::start(const Ellipsoid& metric, Index cells) {
  const Sample& sample = fitter_.sample();
  Fit fit = lloyd(fitter_, seeds(sample, metric, cells, std::max<Index>(1024, 16 * cells), random_),
                  lloyd_steps);
  fitter_.sort_by_part(fit);
  fit.tallies.background = first_background * sample.total;
  fit_ = fitter_.converge(std::move(fit.tallies), fit.mixture.tails, {4, 0});
  shrink();
  grow();
  polish(trial);
}

void Climber::resume(Mixture mixture) {
  fit_ = fitter_.assess(std::move(mixture), fitter_.fullest_sums());
  fitter_.sort_by_part(*fit_);
}

void Climber::polish(const Patience& patience) {
  fit_ = after(MoveSet(0), patience);
}

std::optional<Ellipsoid> Climber::hidden_metric() {
  return thin_metric(fitter_.sample(), *fit_, random_);
}

std::vector<Index> Climber::feeble_parts(const Fit& fit) const {
  const Index least = std::clamp<Index>(fitter_.sample().count / (4 * fit.mixture.size()), k_ ? 1 : 2, 4);
  std::vector<Index> rows(fit.mixture.size() + 1);
  for (const int label : fitter_.labels(fit)) ++rows[label];
  std::vector<Index> feeble;
  for (Index part = 0; part < fit.mixture.size() && fit.mixture.size() > 1; ++part) {
    if (rows[part] < least) feeble.push_back(part);
  }
  return feeble;
}

Summit Climber::summit_of(const Fit& fit) const {
  const Index lacking = std::max<Index>(0, k_.value_or(0) - fit.mixture.size());
  return {fit.mixture, std::ssize(feeble_parts(fit)) + lacking,
          std::isnan(fit.score) ? -std::numeric_limits<double>::infinity() : fit.score};
}

double Climber::part_price() const { return fitter_.sample().price() * fit_->mixture.part_parameters(); }

Fit Climber::after(const MoveSet& moves, const Patience& patience) const {
  return fitter_.converge(moves.applied_to(fit_->tallies), fit_->mixture.tails, patience);
}

std::vector<Removal> Climber::removals() const {
  if (fit_->mixture.size() == 1) return {};
  std::vector<Removal> all = removals_of(fit_->mixture, fitter_.sample());
  for (const Index part : feeble_parts(*fit_))
    all.insert(all.begin(), {-std::numeric_limits<double>::infinity(), part, the_background});
  return all;
}

std::vector<Addition> Climber::additions() {
  const std::vector<Index> starts = fitter_.sort_by_part(*fit_);
  return additions_of(*fit_, fitter_.sample(), starts, random_);
}

/// Estimates go stale as neighbours merge, so each round takes only the cheapest of the surplus.
void Climber::shrink() {
  for (;;) {
    const Index surplus = fit_->mixture.size() - k_.value_or(1);
    const std::vector<Removal> cheapest = removals();
    MoveSet moves(fit_->mixture.size());
    const Index most = fitter_.should_stop() ? surplus : ((2 * surplus) + 2) / 3;
    for (Index place = 0; place < std::ssize(cheapest) && moves.size() < most; ++place) {
      if (k_ ? place > 2 * surplus : cheapest[place].cost > part_price()) break;
      if (moves.allows(cheapest[place])) moves.add(cheapest[place]);
    }
    if (moves.size() == 0) return;
    fit_ = after(moves, brief);
  }
}

void Climber::grow() {
  while (k_ && fit_->mixture.size() < *k_) {
    const std::vector<Addition> best = additions();
    MoveSet moves(fit_->mixture.size());
    for (const Addition& addition : best) {
      if (fit_->mixture.size() + moves.size() < *k_) moves.add(addition);
    }
    if (moves.size() == 0) return;
    fit_ = after(moves, brief);
  }
}

/// Pairs the best additions with the cheapest removals, which keeps the number of parts.
MoveSet Climber::swaps(const Menu& menu, Index most) const {
  MoveSet moves(fit_->mixture.size());
  for (const Addition& addition : menu.additions) {
    if (moves.size() == most) break;
    if (!moves.allows(addition)) continue;
    MoveSet extended = moves;
    extended.add(addition);
    const auto removal = std::ranges::find_if(
        menu.removals, [&](const Removal& candidate) { return extended.allows(candidate); });
    if (removal == menu.removals.end()) continue;
    if (addition.gain * (moves.size() == 0 ? optimism : 1) <= removal->cost + 1) continue;
    extended.add(*removal);
    moves = std::move(extended);
  }
  return moves;
}

/// The additions that repay a part's price or, if there are none, the removals that do.
MoveSet Climber::changes(const Menu& menu, Index most) const {
  MoveSet moves(fit_->mixture.size());
  for (const Addition& addition : menu.additions) {
    if (moves.size() < most && addition.gain > part_price()) moves.add(addition);
  }
  if (moves.size() > 0) return moves;
  for (const Removal& removal : menu.removals) {
    if (moves.size() < std::min(most, fit_->mixture.size() - 1) &&
        removal.cost < optimism * part_price() && moves.allows(removal))
      moves.add(removal);
  }
  return moves;
}

/// Tries all the promising moves at once, then the best half of them, and so on.
bool Climber::improve() {
  Menu menu{{}, additions()};
  menu.removals = removals();
  const Summit present = summit();
  Index most = fit_->mixture.size() + 1;
  for (int refusals = 0; refusals < most_refusals && !fitter_.should_stop();) {
    const MoveSet moves = k_ ? swaps(menu, most) : changes(menu, most);
    if (moves.size() == 0) return false;
    Fit fit = after(moves, trial);
    if (summit_of(fit).beats(present, 1 + (trial.gain * fitter_.sample().total))) {
      fit_ = std::move(fit);
      return true;
    }
    most = moves.size() / 2;
    if (most > 0) continue;
    most = 1;
    const bool added = !menu.additions.empty() && (k_ || menu.additions.front().gain > part_price());
    if (added && !k_ && refusals == 1) {
      menu.additions.clear();
      most = fit_->mixture.size();
    } else if (added && (!k_ || refusals % 2 == 0)) {
      menu.additions.erase(menu.additions.begin());
    } else {
      menu.removals.erase(menu.removals.begin());
    }
    ++refusals;
  }
  return false;
}

void Climber::climb() {
  for (int climbs = 0; climbs < most_climbs && !fitter_.should_stop() && improve();) ++climbs;
}

bool Climber::add_distinct_parts() {
  // Two equal Gaussians gain this much for each point of one when they are 4.5 deviations apart.
  constexpr double distinct_gain = 0.5;
  bool added = false;
  for (int round = 0; round < most_climbs && !fitter_.should_stop(); ++round) {
    const std::vector<Addition> best = additions();
    MoveSet moves(fit_->mixture.size());
    for (const Addition& addition : best) {
      const double smaller = std::ranges::min(addition.parts, {}, &Tally::count).count;
      if (addition.gain > (2 * part_price()) + (distinct_gain * smaller)) moves.add(addition);
    }
    if (moves.size() == 0) break;
    Fit fit = after(moves, trial);
    if (!summit_of(fit).beats(summit())) break;
    fit_ = std::move(fit);
    added = true;
  }
  return added;
}

}  // namespace planted
