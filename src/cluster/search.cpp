#include "cluster/search.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/climber.hpp"
#include "cluster/grouping.hpp"
#include "cluster/kmeans.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr int most_kicks = 3;
constexpr int most_hidden_metrics = 3;

/// Small tables have many local optima, and time for many starts.
Index start_count(const Sample& sample, const ClusterOptions& options) {
  const double work = static_cast<double>(sample.count + 300) * (options.k.value_or(8) + 4);
  return std::clamp<Index>(std::llround(options.effort * std::max(1.0, 2e4 / work)) * 2, 1, 10'000);
}

/// Merging many cells finds small clusters, and beginning with few suits many columns.
Index cell_count(const Sample& sample, std::optional<int> k, Index start) {
  const Index variety = start / 2 % 3;
  if (!k) {
    return std::clamp<Index>(sample.count / 16, 2, std::array{48, 12, 4}.at(variety));
  }
  if (*k == 1) return 1;
  const Index wanted = std::array{(2 * *k) + 2, *k, (3 * *k) + 3}.at(variety);
  return std::clamp<Index>(sample.count / 4, *k, wanted);
}

/// The columns' own units, or their spreads if the units are not comparable.
Ellipsoid plain_metric(const Sample& sample, Index start) {
  return Ellipsoid(start % 2 == 0 ? Vector::Ones(sample.width()) : Vector(sample.scales.spreads.cwiseAbs2()));
}

/// For data so poor that the best mixtures leave a cluster empty. Each seed is nearest to itself.
Mixture nearest_seeds(const Fitter& fitter, int k, RandomStream random) {
  const Sample& sample = fitter.sample();
  const Mixture first = seeds(sample, plain_metric(sample, 1), k, sample.count, random);
  require(first.size() == k, "k is {}, and there are only {} different points", k, first.size());
  const Fit moved = lloyd(fitter, first, 20);
  const bool occupied = std::ranges::all_of(moved.tallies.parts, [](const Tally& tally) { return tally.count > 1e-6; });
  return occupied ? moved.mixture : first;
}

/// A clump of outliers would take one of the k parts, and leave two clusters to share another. So if
/// a part is light, the number of parts is set free, and the surplus may prove to be outliers.
std::optional<Mixture> with_clumps(const Mixture& found, const Fitter& fitter, RandomKey key) {
  constexpr double most_relative_weight = 2.0 / 3;
  constexpr double most_total_weight = 1.0 / 6;
  const Index k = found.size();
  const double lightest = std::ranges::min(found.parts, {}, &Part::weight).weight;
  if (lightest > most_total_weight || lightest > most_relative_weight * (1 - lightest) / static_cast<double>(k) ||
      !has_remote_part(found))
    return {};
  Climber climber(fitter, {}, key);
  climber.resume(found);
  climber.climb();
  Mixture mixture = climber.summit().mixture;
  const std::vector<double> weights = group_parts(mixture, fitter);
  if (TUNE("V", 0)) { printf("clumps %ld parts:", mixture.size()); for (double w : weights) printf(" %.3f", w); puts(""); }
  if (std::ssize(weights) < k) return {};
  if (std::ssize(weights) > k && (weights[k] > most_relative_weight * weights[k - 1] ||
                                  std::reduce(weights.begin() + k, weights.end()) > most_total_weight))
    return {};
  keep_clusters(mixture, k);
  if (std::ranges::count(mixture.parts, -1, &Part::cluster) == 0) return {};
  return mixture;
}

Mixture clusters_of(const Climber& climber, const Fitter& fitter, const ClusterOptions& options) {
  Summit summit = climber.summit();
  Mixture& mixture = summit.mixture;
  if (!options.k) {
    const std::vector<double> weights = group_parts(mixture, fitter);
    const auto is_heavy = [&](double weight) { return weight >= options.min_share; };
    keep_clusters(mixture, std::max<Index>(1, std::ranges::count_if(weights, is_heavy)));
    return mixture;
  }
  if (summit.feeble > 0)
    return nearest_seeds(fitter, *options.k, RandomStream({options.seed, Purpose::starts}));
  for (int cluster = 0; Part& part : mixture.parts) part.cluster = cluster++;
  return with_clumps(mixture, fitter, {options.seed, Purpose::starts}).value_or(mixture);
}

}  // namespace

Mixture search_mixture(const Sample& sample, const ClusterOptions& options,
                       const std::optional<Mixture>& known, Monitor& monitor) {
  const Fitter fitter(sample, options, monitor);
  const Index starts = start_count(sample, options);
  const auto climber_for = [&](Index start) {
    return Climber(fitter, options.k, {options.seed, Purpose::starts, static_cast<std::uint32_t>(start)});
  };
  monitor.begin_stage("searching", std::log(starts + 1));
  std::vector<std::optional<Summit>> summits(starts + (known ? 1 : 0));
  parallel_for(std::ssize(summits), [&](Index start) {
    if (start > 0 && monitor.should_stop()) return;
    Climber climber = climber_for(start);
    if (start < starts) {
      // Each metric takes its turn with each kind of start.
      const auto begin = (start + 1) / 2 % 2 == 0 ? &Climber::start : &Climber::start_tied;
      (climber.*begin)(plain_metric(sample, start), cell_count(sample, options.k, start));
    } else {
      climber.resume(*known);
    }
    climber.climb();
    summits[start] = climber.summit();
    monitor.advance(1);
  });
  if (TUNE("V", 0)) for (auto& s : summits) { printf("start %.1f info %.1f conf %.1f fam %d nu %d bg %.3f feeble %ld:", s->score, s->information, s->confusion, (int)s->mixture.family, s->mixture.tails.freedom(), s->mixture.background, s->feeble); for (auto& p : s->mixture.parts) printf(" %.3f/%.2g", p.weight, p.scale); puts(""); }
  Summit best = *summits.front();
  for (const auto& summit : summits) {
    if (summit && summit->beats(best)) best = *summit;
  }

  Climber leader = climber_for(starts + 1);
  leader.resume(best.mixture);
  for (int round = 0; round < most_hidden_metrics && options.k != 1 && !monitor.should_stop(); ++round) {
    const std::optional<Ellipsoid> metric = leader.hidden_metric();
    if (!metric) break;
    Climber rival = climber_for(starts + 2 + round);
    rival.start(*metric, cell_count(sample, options.k, options.k ? 0 : 2));
    rival.climb();
    if (!rival.summit().beats(leader.summit(), sample.price())) break;
    leader = std::move(rival);
  }
  for (int round = 0; round < most_kicks && !options.k && !monitor.should_stop(); ++round) {
    const Summit summit = leader.summit();
    if (summit.mixture.size() < 3) break;
    Climber fewer(fitter, static_cast<int>(summit.mixture.size() * 3 / 4), {options.seed, Purpose::starts});
    fewer.resume(summit.mixture);
    fewer.climb();
    Climber rival = climber_for(starts + 1);
    rival.resume(fewer.summit().mixture);
    rival.climb();
    if (!rival.summit().beats(summit, sample.price())) break;
    leader = std::move(rival);
  }
  leader.try_without_scatter();
  leader.polish();
  return clusters_of(leader, fitter, options);
}

Mixture refit(const Mixture& mixture, Sample sample, const ClusterOptions& options, Monitor& monitor) {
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
