#include "cluster/grouping.hpp"

#include <algorithm>
#include <utility>

#include "cluster/moves.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

// As a share of the lower peak. Equal Gaussians dip this far when 2.8 deviations apart, and those
// that tile an even spread dip less.
constexpr double valley_depth = 0.75;

constexpr double remote_deviations = 8;

struct PartGroup {
  std::vector<Index> parts;
  std::vector<Index> rows;
  Tally tally;
};

/// The mean squared distance of one part's points from another part, in the other's deviations,
/// beyond that of the other's own points.
double excess_distance(const Mixture& mixture, Index from, Index to) {
  const Vector gap = mixture.parts[from].mean - mixture.parts[to].mean;
  const double size =
      mixture.form(to).relative_size(mixture.covariance(from)) / mixture.parts[to].scale;
  return (gap.dot(mixture.form(to).solve(gap)) / mixture.parts[to].scale) +
         (static_cast<double>(mixture.width()) * std::max(0.0, size - 4));
}

/// The nearest of the parts that qualify, or -1 if all are remote.
template <class Qualifies>
Index nearest_to(const Mixture& mixture, Index part, const Qualifies& qualifies) {
  Index nearest = -1;
  double least = remote_deviations * remote_deviations;
  for (Index other = 0; other < mixture.size(); ++other) {
    if (!qualifies(mixture.parts[other])) continue;
    const double distance = excess_distance(mixture, part, other);
    if (distance < least) std::tie(least, nearest) = std::pair(distance, other);
  }
  return nearest;
}

/// Far wider than every other part, and with all of them in its midst.
bool is_haze(const Mixture& mixture, Index part) {
  constexpr double least_widening = 5;
  const auto width = static_cast<double>(mixture.width());
  return mixture.parts[part].weight < 1.0 / 3 &&
         std::ranges::all_of(
             indices_between(0, mixture.size()),
             [&](Index other) {
               const double log_ratio =
                   (mixture.log_determinant(part) - mixture.log_determinant(other)) / (2 * width);
               return other == part || (log_ratio > std::log(least_widening) &&
                                        excess_distance(mixture, other, part) < width + 2);
             });
}

/// Bhattacharyya's distance, which is an eighth of the squared separation of equal Gaussians.
double overlap_distance(const Mixture& mixture, Index first, Index second) {
  const Ellipsoid mean((mixture.covariance(first) + mixture.covariance(second)) / 2);
  const Vector gap = mixture.parts[second].mean - mixture.parts[first].mean;
  return (gap.dot(mean.solve(gap)) / 8) + (mean.log_determinant() / 2) -
         ((mixture.log_determinant(first) + mixture.log_determinant(second)) / 4);
}

/// Counts must dip by this many of their standard errors.
bool dips(const Eigen::ArrayXd& density, double errors = 0) {
  for (Index probe = 1; probe + 1 < density.size(); ++probe) {
    const double peak =
        std::min(density.head(probe).maxCoeff(), density.tail(density.size() - probe).maxCoeff());
    if (density[probe] < valley_depth * peak &&
        peak - density[probe] >= errors * std::sqrt(peak + density[probe]))
      return true;
  }
  return false;
}

/// Parts that tile an even stretch dip between their peaks where its points do not.
bool points_dip(const Sample& sample, const PartGroup& first, const PartGroup& second,
                const Vector& direction) {
  constexpr Index bins = 12;
  constexpr Index window = 3;
  constexpr double enough_points = 100;
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(bins);
  for (const PartGroup* group : {&first, &second}) {
    const Vector places =
        (sample.points(group->rows, Eigen::all).rowwise() - first.tally.mean.transpose()) *
        direction;
    for (Index place = 0; place < places.size(); ++place) {
      const double bin = (places[place] * (bins - window)) + (window / 2.0);
      if (bin >= 0 && bin < bins)
        counts[static_cast<Index>(bin)] += sample.weights[group->rows[place]];
    }
  }
  const Eigen::ArrayXd windows = Eigen::ArrayXd::NullaryExpr(
      bins - window + 1, [&](Index bin) { return counts.segment(bin, window).sum(); });
  return counts.sum() < enough_points || windows.minCoeff() == 0 || dips(windows, 2);
}

bool has_valley(const Mixture& mixture, const Sample& sample, const PartGroup& first,
                const PartGroup& second) {
  constexpr Index probes = 65;
  const Vector gap = second.tally.mean - first.tally.mean;
  const Vector direction = Ellipsoid(first.tally.covariance + second.tally.covariance).solve(gap);
  const double length = direction.dot(gap);
  if (!(length > 0)) return false;
  const Eigen::ArrayXd places = Eigen::ArrayXd::LinSpaced(probes, -length / 6, 7 * length / 6);
  const double freedom = mixture.tails.freedom();
  Eigen::ArrayXd density = Eigen::ArrayXd::Zero(probes);
  for (const PartGroup* group : {&first, &second}) {
    for (const Index index : group->parts) {
      const Part& part = mixture.parts[index];
      const double variance = part.scale * mixture.form(index).variance_along(direction);
      const double centre = direction.dot(part.mean - first.tally.mean);
      density += part.weight / std::sqrt(variance) *
                 (1 + ((places - centre).square() / (freedom * variance))).pow(-(freedom + 1) / 2);
    }
  }
  return dips(density) && points_dip(sample, first, second, direction / length);
}

}  // namespace

std::vector<double> group_parts(Mixture& mixture, const Fitter& fitter) {
  const Sample& sample = fitter.sample();
  auto rows = rows_by_label(fitter.labels(fitter.assess(mixture, Sums::none)), mixture.size() + 1);
  std::vector<PartGroup> groups(mixture.size());
  for (int index = 0; index < mixture.size(); ++index) {
    Part& part = mixture.parts[index];
    part.cluster = is_haze(mixture, index) ? -1 : index;
    if (part.cluster >= 0) {
      groups[index] = {
          {index}, std::move(rows[index]), {part.weight, part.mean, mixture.covariance(index)}};
    }
  }
  std::vector<Removal> merges = removals_of(mixture, sample);
  std::erase_if(merges, [&](const Removal& merge) {
    return merge.into == the_background || mixture.parts[merge.into].cluster < 0 ||
           mixture.parts[merge.part].cluster < 0;
  });
  // If no two Gaussian parts tile a cluster, each is one, even as a shoulder on another.
  const auto tiles = [&](const Removal& merge) {
    return overlap_distance(mixture, merge.part, merge.into) < 1.5 &&
           !has_valley(mixture, sample, groups[merge.into], groups[merge.part]);
  };
  if (mixture.tails.are_light() && std::ranges::none_of(merges, tiles)) merges.clear();
  for (const auto& [cost, part, into] : merges) {
    PartGroup& kept = groups[mixture.parts[into].cluster];
    PartGroup& joining = groups[mixture.parts[part].cluster];
    if (&kept == &joining || has_valley(mixture, sample, kept, joining)) continue;
    kept.rows.insert(kept.rows.end(), joining.rows.begin(), joining.rows.end());
    kept.tally = combined(kept.tally, joining.tally);
    for (const Index member : std::exchange(joining.parts, {})) {
      mixture.parts[member].cluster = mixture.parts[into].cluster;
      kept.parts.push_back(member);
    }
  }
  std::erase_if(groups, [](const PartGroup& group) { return group.parts.empty(); });
  std::ranges::stable_sort(groups, std::greater(),
                           [](const PartGroup& group) { return group.tally.count; });
  std::vector<double> weights;
  for (const PartGroup& group : groups) {
    for (const Index member : group.parts)
      mixture.parts[member].cluster = static_cast<int>(weights.size());
    weights.push_back(group.tally.count);
  }
  return weights;
}

bool has_remote_part(const Mixture& mixture) {
  return std::ranges::any_of(indices_between(0, mixture.size()), [&](Index part) {
    const auto is_heavier = [&](const Part& other) {
      return other.weight > mixture.parts[part].weight;
    };
    return std::ranges::any_of(mixture.parts, is_heavier) &&
           nearest_to(mixture, part, is_heavier) == -1;
  });
}

void keep_clusters(Mixture& mixture, Index count) {
  const Mixture before = mixture;
  const auto is_kept = [&](const Part& part) { return part.cluster >= 0 && part.cluster < count; };
  for (Index part = 0; part < mixture.size(); ++part) {
    if (before.parts[part].cluster < count) continue;
    const Index nearest = nearest_to(before, part, is_kept);
    mixture.parts[part].cluster = nearest < 0 ? -1 : before.parts[nearest].cluster;
  }
}

}  // namespace planted
