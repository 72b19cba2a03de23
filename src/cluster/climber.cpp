#include "cluster/climber.hpp"

#include <algorithm>

#include "cluster/cuts.hpp"
#include "cluster/kmeans.hpp"

namespace planted {
namespace {

constexpr int lloyd_steps = 3;
// With no surplus to merge, k-means itself must part the clusters.
constexpr int plain_lloyd_steps = 8;
constexpr double first_background = 0.05;
constexpr Patience brief{2, 0};
constexpr Patience trial{16, 5e-4};
constexpr int most_climbs = 40;
constexpr int most_refusals = 3;
// Estimates are rough, so a swap is tried even if it seems to lose a little.
constexpr double optimism = 1.5;
constexpr double hopeless_ratio = 4;

/// The two ends of each range were fitted to the data, and an end costs twice what a mean does.
double scatter_price(const Sample& sample) {
  return 4 * static_cast<double>(sample.width()) * sample.price();
}

Index outlier_count(const Fit& fit, const Sample& sample) {
  return (fit.findings.col(stray_chance).head(sample.count).array() > 0.5).count();
}

/// The entropy of the points' parts, before and after seeing the points.
std::pair<double, double> label_entropies(const Fit& fit, const Sample& sample) {
  const double total = 1 - fit.mixture.background;
  double before = 0;
  for (const Part& part : fit.mixture.parts) before -= part.weight * std::log(part.weight / total);
  // A parabola follows the entropy of a choice between two, and a line that among more.
  const auto held = 1 - fit.findings.col(stray_chance).array();
  const Eigen::ArrayXd best = fit.findings.col(best_chance).array() / held.max(0.5);
  const auto members = (held > 0.5).select(sample.weights.array(), 0);
  return {sample.total * before / total, 3 * (members * (1 - best) * best.max(0.5)).sum()};
}

}  // namespace

// Where clusters are not quite of the model's shape, likelihood alone would spend parts on a core
// and its halo, or on a few points in a tail. Such parts say little of the points, so that counts
// too. But it also rewards halving a large cluster, and so cannot overrule Gaussian parts that are
// both likelier and more distinct.
bool Summit::beats(const Summit& other, double margin) const {
  constexpr double information_weight = 0.7;
  constexpr double clear_lead = 3;
  const auto dominates = [](const Summit& first, const Summit& second) {
    return first.score > second.score + clear_lead && 2 * first.confusion < second.confusion &&
           first.mixture.tails.are_light();
  };
  if (feeble != other.feeble) return feeble < other.feeble;
  if (dominates(other, *this)) return false;
  const double lead = score - other.score;
  return (dominates(*this, other) && lead > margin) ||
         lead + (information_weight * (information - other.information)) > margin;
}

Climber::Climber(Fitter fitter, std::optional<int> k, RandomKey key)
    : fitter_(std::move(fitter)), k_(k), random_(key) {}

void Climber::start(const Ellipsoid& metric, Index cells) {
  const Sample& sample = fitter_.sample();
  Fit fit = fitter_.assess(seeds(sample, metric, cells, std::max<Index>(1024, 16 * cells), random_),
                           Sums::none, Assignment::hard);
  fitter_.sort_by_part(fit);
  fit = lloyd(fitter_, std::move(fit.mixture), cells == k_ ? plain_lloyd_steps : lloyd_steps);
  fitter_.sort_by_part(fit);
  fit = fitter_.assess(moved_means(std::move(fit)), fitter_.fullest_sums(), Assignment::hard);
  fit.tallies.background = first_background * sample.total;
  fit_ = fitter_.converge(std::move(fit.tallies), fit.mixture.tails, {4, 0});
  shrink();
  grow();
  step(trial);
}

void Climber::resume(Mixture mixture) {
  Fit unsorted = fitter_.assess(std::move(mixture), Sums::none);
  fitter_.sort_by_part(unsorted);
  fit_ = fitter_.assess(std::move(unsorted.mixture), fitter_.fullest_sums());
  if (k_) shrink();
  grow();
}

void Climber::start_with(Covariance family, const Ellipsoid& metric, Index cells) {
  fitter_.restrain({.family = family});
  start(metric, cells);
  climb();
  fitter_.restrain({});
  step({8, trial.gain});
}

void Climber::try_without_scatter() {
  const Sample& sample = fitter_.sample();
  const Index outliers = outlier_count(*fit_, sample);
  const bool are_negligible =
      fit_->mixture.background * sample.total < 0.5 || 500 * outliers < sample.count;
  if (are_negligible || static_cast<double>(outliers) > 4 * scatter_price(sample) ||
      fitter_.should_stop())
    return;
  Climber plain = *this;
  plain.fitter_.restrain({.no_scatter = true});
  plain.fit_->tallies.background = 0;
  plain.fit_->mixture.tails = first_tails(sample, fit_->mixture.size());
  plain.step(trial);
  plain.climb();
  if (!summit().beats(plain.summit())) *this = std::move(plain);
}

void Climber::polish() {
  constexpr int most_legs = 24;
  const double margin = 0.5 + (2e-4 * fitter_.sample().total);
  for (int leg = 0; leg < most_legs && !fitter_.should_stop(); ++leg) {
    const Summit before = summit();
    Fit fit = after(MoveSet(0), {8, 2e-5});
    const Summit reached = summit_of(fit);
    if (before.beats(reached, margin)) return;
    fit_ = std::move(fit);
    if (!reached.beats(before, margin)) return;
  }
}

void Climber::step(const Patience& patience) { fit_ = after(MoveSet(0), patience); }

bool Climber::hints_at_own_forms() const {
  const Sample& sample = fitter_.sample();
  const Mixture& present = fit_->mixture;
  if (sample.width() < 4 || present.family == Covariance::full ||
      !allows_own_forms(fit_->tallies, sample))
    return false;
  const Mixture own = estimate(fit_->tallies, Covariance::full, present.tails, sample);
  // By chance alone each parameter gains a half.
  return expected_fit(own, fit_->tallies, sample) - expected_fit(present, fit_->tallies, sample) >
         own.parameters() - present.parameters();
}

bool Climber::hides_a_clump() {
  // What each point of a small group gains when it is about 6 deviations from a large one.
  constexpr double least_gain = 1;
  return std::ranges::any_of(additions(), [&](const Addition& addition) {
    const double count = std::ranges::min(addition.parts, {}, &Tally::count).count;
    return addition.parts.size() == 2 &&
           addition.gain > (2 * least_part_price()) + (least_gain * count);
  });
}

bool Climber::is_clear_cut() const {
  constexpr double most_confusion = 0.005;
  const Summit reached = summit();
  // A part of few points adds little confusion, wherever it is.
  const double lightest = std::ranges::min(reached.mixture.parts, {}, &Part::weight).weight;
  return k_ && reached.feeble == 0 &&
         reached.confusion < std::min(most_confusion, lightest / 10) * fitter_.sample().total;
}

bool Climber::is_settled() const {
  return least_cost_ > hopeless_ratio * std::max(best_gain_, least_part_price()) &&
         summit().feeble == 0;
}

bool Climber::is_stuck() const { return best_gain_ > std::max(least_cost_, least_part_price()); }

std::optional<Ellipsoid> Climber::hidden_metric() {
  return thin_metric(fitter_.sample(), *fit_, random_);
}

std::vector<Index> Climber::feeble_parts(const Fit& fit) const {
  const Index least =
      std::clamp<Index>(fitter_.sample().count / (4 * fit.mixture.size()), k_ ? 1 : 2, k_ ? 2 : 4);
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
  const Sample& sample = fitter_.sample();
  const auto [before, after] = label_entropies(fit, sample);
  // A few strays cost no more than leaving them to a background of the least weight.
  const double strays = fit.mixture.background * sample.total;
  const double score =
      fit.score -
      std::min(scatter_price(sample), strays * std::log(std::max(1.0, strays / least_background)));
  // Parts of one point each would fit perfectly, if all the rest could be outliers.
  const bool shirks =
      2 * outlier_count(fit, sample) > std::max<Index>(0, sample.count - (2 * fit.mixture.size()));
  return {fit.mixture, std::ssize(feeble_parts(fit)) + lacking + (shirks ? 1 : 0),
          std::isnan(score) ? -std::numeric_limits<double>::infinity() : score,
          k_ ? before - after : -after / 3, after};
}

double Climber::part_price() const {
  return (fitter_.sample().price() * fit_->mixture.part_parameters()) +
         fitter_.sample().mean_price() +
         (count_charge * fitter_.sample().total / static_cast<double>(fit_->mixture.size()));
}

/// With more parts, a simpler family may do.
double Climber::least_part_price() const {
  return fitter_.sample().mean_price() + (2 * fitter_.sample().price());
}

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
    if (moves.size() < most && addition.gain > least_part_price()) moves.add(addition);
  }
  if (moves.size() > 0) return moves;
  for (const Removal& removal : menu.removals) {
    if (moves.size() < std::min(most, fit_->mixture.size() - 1) &&
        removal.cost < optimism * part_price() && moves.allows(removal))
      moves.add(removal);
  }
  return moves;
}

/// Takes a refused move off the menu. For swaps that is the addition and the removal in turn. If
/// the number of parts is free, additions get two tries, and then removals get theirs.
void Climber::strike(Menu& menu, int refusals) const {
  const bool added =
      !menu.additions.empty() && (k_ || menu.additions.front().gain > least_part_price());
  if (added && refusals % 2 == 1) {
    menu.additions.erase(menu.additions.begin());
  } else if (added && !k_) {
    menu.additions.clear();
  } else {
    menu.removals.erase(menu.removals.begin());
  }
}

/// Tries all the promising moves at once, then the best half of them, and so on.
bool Climber::improve() {
  Menu menu{{}, additions()};
  menu.removals = removals();
  const bool may_swap = k_ && !menu.removals.empty() && !menu.additions.empty();
  best_gain_ = may_swap ? menu.additions.front().gain : NAN;
  least_cost_ = may_swap ? menu.removals.front().cost : NAN;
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
    strike(menu, ++refusals);
    most = menu.additions.empty() ? fit_->mixture.size() : 1;
  }
  return false;
}

void Climber::climb() {
  for (int climbs = 0; climbs < most_climbs && !fitter_.should_stop(); ++climbs) {
    if (!improve()) return;
  }
}

}  // namespace planted
