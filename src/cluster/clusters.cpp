#include "cluster/clusters.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/grouping.hpp"
#include "cluster/kmeans.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

/// For data so poor that the best mixtures leave a cluster empty. Each seed is nearest to itself.
Mixture nearest_seeds(const Fitter& fitter, int k, RandomStream random) {
  const Sample& sample = fitter.sample();
  const Mixture first =
      seeds(sample, Ellipsoid(sample.scales.spreads.cwiseAbs2()), k, sample.count, random);
  require(first.size() == k, "k is {}, and there are only {} different points", k, first.size());
  const Fit moved = lloyd(fitter, first, 20);
  const bool occupied = std::ranges::all_of(moved.tallies.parts,
                                            [](const Tally& tally) { return tally.count > 1e-6; });
  return occupied ? moved.mixture : first;
}

/// A clump of outliers would take one of the k parts, and leave two clusters to share another, or
/// it would stretch a part. Where either seems so, the number of parts is set free, and the surplus
/// may prove to be outliers.
std::optional<Mixture> with_clumps(Climber& leader, const Mixture& found, const Fitter& fitter,
                                   RandomKey key) {
  constexpr double most_relative_weight = 2.0 / 3;
  constexpr double most_total_weight = 1.0 / 6;
  const Index k = found.size();
  const double lightest = std::ranges::min(found.parts, {}, &Part::weight).weight;
  const bool is_light =
      lightest <=
      std::min(most_total_weight, most_relative_weight * (1 - lightest) / static_cast<double>(k));
  const bool may_stretch = !is_tied(found.family) || found.tails.are_heavy();
  if (!(is_light && has_remote_part(found)) && !(may_stretch && leader.hides_a_clump())) return {};
  Climber climber(fitter, {}, key);
  climber.resume(found);
  climber.climb();
  Mixture mixture = climber.summit().mixture;
  const std::vector<double> weights = group_parts(mixture, fitter);
  if (std::ssize(weights) < k) return {};
  if (std::ssize(weights) > k &&
      (weights[k] > most_relative_weight * weights[k - 1] ||
       std::reduce(weights.begin() + k, weights.end()) > most_total_weight))
    return {};
  keep_clusters(mixture, k);
  const bool has_clumps = std::ranges::count(mixture.parts, -1, &Part::cluster) > 0 ||
                          mixture.background > found.background + (lightest / 2);
  if (!has_clumps) return {};
  return mixture;
}

}  // namespace

Mixture clusters_of(Climber& climber, const Fitter& fitter, const ClusterOptions& options) {
  Summit summit = climber.summit();
  Mixture& mixture = summit.mixture;
  if (!options.k) {
    const std::vector<double> weights = group_parts(mixture, fitter);
    // Among hundreds of clusters every one is light.
    auto middle = weights.begin();
    for (double left = std::reduce(weights.begin(), weights.end()) / 2; (left -= *middle) > 0;)
      ++middle;
    const auto is_heavy = [&](double weight) {
      return weight >= std::min(options.min_share, *middle / 4);
    };
    keep_clusters(mixture, std::max<Index>(1, std::ranges::count_if(weights, is_heavy)));
    return mixture;
  }
  if (summit.feeble > 0)
    return nearest_seeds(fitter, *options.k, RandomStream({options.seed, Purpose::starts}));
  mixture.number_parts();
  return with_clumps(climber, mixture, fitter, {options.seed, Purpose::starts}).value_or(mixture);
}

}  // namespace planted
