#include "cluster/search.hpp"

#include <algorithm>
#include <array>

#include "cluster/clusters.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

// Each holds a copy of the sample.
constexpr Index starts_at_once = 16;
constexpr Index most_extra_starts = 4;
constexpr int most_kicks = 3;
constexpr int most_hidden_metrics = 3;

/// Each start then runs on one thread, and the price of a background can decide among them.
bool is_small(const Sample& sample) { return sample.count < 1000; }

/// Small tables have many local optima, and time for many starts.
Index start_count(const Sample& sample, const ClusterOptions& options) {
  const double work = static_cast<double>(sample.count + 300) * (options.k.value_or(8) + 4);
  return std::clamp<Index>(std::llround(options.effort * std::max(1.0, 2e4 / work)) * 2, 1, 10'000);
}

/// Merging many cells finds small clusters, and beginning with few suits many columns.
Index cell_count(const Sample& sample, std::optional<int> k, Index start) {
  const Index variety = (start + (k ? 1 : 0)) / 2 % 3;
  if (!k) {
    return std::clamp<Index>(sample.count / 16, 2, std::array{48, 12, 4}.at(variety));
  }
  if (*k == 1) return 1;
  const Index wanted = std::array{(2 * *k) + 2, *k, (3 * *k) + 3}.at(variety);
  return std::clamp<Index>(sample.count / 4, *k, wanted);
}

/// The columns' own units and their spreads take turns. The likelier to suit comes first.
Ellipsoid plain_metric(const Sample& sample, Index start) {
  const Vector& spreads = sample.scales.spreads;
  const bool spreads_first = spreads.maxCoeff() > 30 * spreads.minCoeff();
  const bool in_spreads = (start % 2 == 0) == spreads_first;
  return Ellipsoid(in_spreads ? Vector(spreads.cwiseAbs2()) : Vector::Ones(sample.width()));
}

class MixtureSearch {
 public:
  MixtureSearch(const Sample& sample, const ClusterOptions& options, Monitor& monitor)
      : fitter_(sample, options, monitor),
        options_(options),
        monitor_(monitor),
        starts_(start_count(sample, options)) {}

  [[nodiscard]] const Fitter& fitter() const { return fitter_; }

  /// On a large sample the threads share each step, and one start is enough if it is clear-cut.
  [[nodiscard]] Climber best_start(const std::optional<Mixture>& known) const {
    monitor_.begin_stage("searching", std::log(starts_ + 1));
    std::optional<Climber> leader;
    const bool goes_alone = options_.k && !is_small(fitter_.sample()) && options_.effort <= 1;
    if (goes_alone) leader = climbed(0, known);
    if (goes_alone && !known && (leader->is_clear_cut() || leader->is_settled()))
      return std::move(*leader);
    std::vector<std::optional<Climber>> climbers;
    for (Index first = goes_alone ? 1 : 0; first < starts_ + (known ? 1 : 0);
         first += starts_at_once) {
      climbers.assign(std::min(starts_at_once, starts_ + (known ? 1 : 0) - first), {});
      parallel_for(std::ssize(climbers), [&](Index place) {
        if (first + place == 0 || !monitor_.should_stop())
          climbers[place] = climbed(first + place, known);
      });
      for (std::optional<Climber>& climber : climbers) {
        if (climber && (!leader || climber->summit().beats(leader->summit())))
          leader = std::move(climber);
      }
    }
    return std::move(*leader);
  }

  void try_more_starts(Climber& leader) const {
    for (Index extra = 0; extra < most_extra_starts && leader.is_stuck(); ++extra) {
      if (monitor_.should_stop()) return;
      overtakes(started(starts_ + extra), leader);
    }
  }

  void try_hidden_metrics(Climber& leader) const {
    for (int round = 0; round < most_hidden_metrics && !monitor_.should_stop(); ++round) {
      const std::optional<Ellipsoid> metric = leader.hidden_metric();
      if (!metric) return;
      Climber rival = climber_for(starts_ + 1 + round, options_.k);
      rival.start(*metric, cell_count(fitter_.sample(), options_.k, options_.k ? 0 : 2));
      if (!overtakes(std::move(rival), leader)) return;
    }
  }

  /// With many columns, whole covariances are dear, and pay only once the parts have moved.
  void try_own_forms(Climber& leader) const {
    if (options_.covariance != Covariance::automatic || !leader.hints_at_own_forms()) return;
    Climber rival = climber_for(starts_, options_.k);
    const Index cells = options_.k.value_or(2 * leader.summit().mixture.size());
    rival.start_with(Covariance::full, Ellipsoid(fitter_.sample().scales.spreads.cwiseAbs2()),
                     cells);
    overtakes(std::move(rival), leader);
  }

  /// Many parts of a simple family may do the work of a few richer ones, or the reverse, and no one
  /// move shows it. So the number is forced down or up by a quarter, and then set free again.
  void try_other_count(Climber& leader, int direction) const {
    for (int round = 0; round < most_kicks && !monitor_.should_stop(); ++round) {
      const Mixture mixture = leader.summit().mixture;
      const Index count = mixture.size() + (direction * divide_up(mixture.size(), 4));
      if (count < 2 || 4 * count > fitter_.sample().count) return;
      Climber forced = climber_for(round, static_cast<int>(count));
      forced.resume(mixture);
      forced.climb();
      Climber rival = climber_for(round, {});
      rival.resume(forced.summit().mixture);
      if (!overtakes(std::move(rival), leader)) return;
    }
  }

 private:
  [[nodiscard]] Climber climber_for(Index start, std::optional<int> k) const {
    return {fitter_, k, {options_.seed, Purpose::starts, static_cast<std::uint32_t>(start)}};
  }

  /// Each metric takes its turn with each kind of start.
  [[nodiscard]] Climber started(Index start) const {
    Climber climber = climber_for(start, options_.k);
    const Ellipsoid metric = plain_metric(fitter_.sample(), start);
    const Index cells = cell_count(fitter_.sample(), options_.k, start);
    if ((start + 1) / 2 % 2 == 0) {
      climber.start(metric, cells);
    } else {
      climber.start_with(Covariance::tied_diagonal, metric, cells);
    }
    return climber;
  }

  [[nodiscard]] Climber climbed(Index start, const std::optional<Mixture>& known) const {
    Climber climber = start < starts_ ? started(start) : climber_for(start, options_.k);
    if (start >= starts_) climber.resume(*known);
    climber.climb();
    if (is_small(fitter_.sample())) climber.try_without_scatter();
    monitor_.advance(1);
    return climber;
  }

  bool overtakes(Climber rival, Climber& leader) const {
    rival.climb();
    if (is_small(fitter_.sample())) rival.try_without_scatter();
    if (!rival.summit().beats(leader.summit(), fitter_.sample().price())) return false;
    leader = std::move(rival);
    return true;
  }

  Fitter fitter_;
  const ClusterOptions& options_;
  Monitor& monitor_;
  Index starts_;
};

}  // namespace

Clustering search_mixture(const Sample& sample, const ClusterOptions& options,
                          const std::optional<Mixture>& known, Monitor& monitor) {
  const MixtureSearch search(sample, options, monitor);
  Climber leader = search.best_start(known);
  if (!leader.is_clear_cut()) {
    search.try_more_starts(leader);
    search.try_hidden_metrics(leader);
    search.try_own_forms(leader);
  }
  if (!options.k) {
    search.try_other_count(leader, 1);
    search.try_other_count(leader, -1);
  }
  if (!is_small(sample)) leader.try_without_scatter();
  const bool is_clear_cut = leader.is_clear_cut();
  if (!is_clear_cut) leader.polish();
  return {clusters_of(leader, search.fitter(), options), is_clear_cut};
}

Mixture refit(const Mixture& mixture, Sample sample, const ClusterOptions& options,
              Monitor& monitor) {
  Climber climber({std::move(sample), options, monitor}, {}, {options.seed, Purpose::starts});
  climber.resume(mixture);
  const Index feeble = climber.summit().feeble;
  climber.step({2, 0});
  Summit summit = climber.summit();
  if (summit.feeble > feeble) return mixture;
  for (Index part = 0; part < mixture.size(); ++part)
    summit.mixture.parts[part].cluster = mixture.parts[part].cluster;
  return summit.mixture;
}

}  // namespace planted
