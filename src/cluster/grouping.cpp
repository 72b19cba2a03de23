#include "cluster/grouping.hpp"

#include <algorithm>
#include <utility>

#include "cluster/moves.hpp"

namespace planted {
namespace {

// As a share of the lower peak. Equal Gaussians dip this far when 2.8 deviations apart, and those
// that tile an even spread dip less.
constexpr double valley_depth = 0.75;

struct PartGroup {
  std::vector<Index> parts;
  Tally tally;
};

bool has_valley(const Mixture& mixture, const PartGroup& first, const PartGroup& second) {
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
  for (Index probe = 1; probe + 1 < probes; ++probe) {
    const double peak = std::min(density.head(probe).maxCoeff(), density.tail(probes - probe).maxCoeff());
    if (density[probe] < valley_depth * peak) return true;
  }
  return false;
}

}  // namespace

std::vector<double> group_parts(Mixture& mixture, const Sample& sample) {
  std::vector<PartGroup> groups;
  for (Part& part : mixture.parts) {
    part.cluster = static_cast<int>(groups.size());
    groups.push_back({{part.cluster}, {part.weight, part.mean, mixture.covariance(part.cluster)}});
  }
  for (const auto& [cost, part, into] : removals_of(mixture, sample)) {
    if (into == the_background) continue;
    PartGroup& kept = groups[mixture.parts[into].cluster];
    PartGroup& joining = groups[mixture.parts[part].cluster];
    if (&kept == &joining || has_valley(mixture, kept, joining)) continue;
    kept.tally = combined(kept.tally, joining.tally);
    for (const Index member : std::exchange(joining.parts, {})) {
      mixture.parts[member].cluster = mixture.parts[into].cluster;
      kept.parts.push_back(member);
    }
  }
  std::erase_if(groups, [](const PartGroup& group) { return group.parts.empty(); });
  std::ranges::stable_sort(groups, std::greater(), [](const PartGroup& group) { return group.tally.count; });
  std::vector<double> weights;
  for (const PartGroup& group : groups) {
    for (const Index member : group.parts) mixture.parts[member].cluster = static_cast<int>(weights.size());
    weights.push_back(group.tally.count);
  }
  return weights;
}

void keep_clusters(Mixture& mixture, Index count) {
  for (Part& part : mixture.parts) {
    if (part.cluster >= count) part.cluster = -1;
  }
}

}  // namespace planted
