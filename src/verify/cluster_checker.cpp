#include "verify/cluster_checker.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "verify/loss_checker.hpp"
#include "verify/mixing.hpp"
#include "verify/rounding_error.hpp"

namespace planted {
namespace {

std::vector<std::vector<Index>> members_of(std::span<const int> labels, const ClusterClaim& claim) {
  std::vector<int> grouped(labels.size());
  std::ranges::transform(labels, grouped.begin(),
                         [&](int label) { return label < 0 ? -1 : claim.groups[label]; });
  return rows_by_label(grouped, std::ssize(claim.centers));
}

/// The sum of the squares of a rival's shares is at most p^2 + (1 - p)^2, and at most p.
double epsilon_from_overlap(double overlap) {
  const double main = overlap > 0.5 ? (1 + std::sqrt((2 * overlap) - 1)) / 2 : overlap;
  return std::clamp(1 - main + 1e-12, 0.0, 1.0);
}

}  // namespace

ClaimChecker::ClaimChecker(const Rows& table, std::span<const int> labels,
                           const ClusterClaim& claim, Monitor& monitor, bool by_order)
    : table_(&table),
      members_(members_of(labels, claim)),
      epsilons_(clusters()),
      order_epsilons_(4, by_order ? clusters() : 0),
      errors_(Vector::Zero(clusters())),
      shares_(Matrix::Zero(clusters(), clusters())),
      separations_(shares_) {
  const Index smallest = std::ssize(*std::ranges::min_element(members_, {}, std::ranges::size));
  for (const std::vector<Index>& rows : members_) {
    guarantee_.points += std::ssize(rows);
    const Index size = claim.rivals == Rivals::common ? smallest : std::ssize(rows);
    const double least = std::ceil(claim.size_share * static_cast<double>(size) * (1 - 1e-12));
    guarantee_.least_sizes.push_back(std::max<Index>(1, std::llround(least)));
  }
  monitor.begin_stage("certifying", std::log(guarantee_.points));
  const Profiles profiles(table, members_, claim, monitor);
  guarantee_.spreads.resize(clusters() * clusters());
  parallel_for(clusters(), [&](Index main) {
    monitor.throw_if_cancelled();
    bound_rivals_of(main, profiles, claim);
  });
  guarantee_.histogram_epsilon = epsilons_.maxCoeff();
  guarantee_.rounding_error = errors_.maxCoeff();
  guarantee_.beyond_chance = is_beyond_chance();
}

void ClaimChecker::bound_rivals_of(Index main, const Profiles& profiles,
                                   const ClusterClaim& claim) {
  std::vector<Index> others = indices_between(0, clusters());
  std::erase(others, main);
  std::vector<PairMixing> pairs;
  pairs.reserve(others.size());
  for (const Index other : others) {
    const Index place = pair_place(main, other);
    const Profile& own = profiles.of(main, other);
    const Gap& gap = profiles.gap(place);
    const ByOrder spread =
        claim.slack * (claim.rivals == Rivals::common ? profiles.widest(place) : own.spread());
    std::ranges::copy(spread, guarantee_.spreads[(main * clusters()) + other].begin());
    pairs.emplace_back(own, profiles.of(other, main), gap, spread * (1 + spread_tolerance),
                       std::array{static_cast<double>(members_[main].size()),
                                  static_cast<double>(members_[other].size()),
                                  static_cast<double>(guarantee_.least_sizes[main])},
                       main < other);
    separations_(other, main) = std::fmax(0, gap.length / own.spread()[0]);
    errors_[main] = std::fmax(errors_[main], (own.error + gap.error) / (gap.length + spread[0]));
  }
  const Purity purity = purity_of(pairs, std::ssize(members_[main]));
  epsilons_[main] = purity.epsilon;
  shares_.col(main)(others) = purity.shares;
  for (Index order = 0; order < 4 && order_epsilons_.cols() > 0; ++order) {
    std::vector<PairMixing> wider;
    wider.reserve(pairs.size());
    for (const PairMixing& pair : pairs) wider.push_back(pair.with_only(order));
    order_epsilons_(order, main) = purity_of(wider, std::ssize(members_[main])).epsilon;
  }
}

// The means of two random sets differ by chance in each of d columns. On the line through them they
// lie sqrt(d / N + d / N') deviations apart.
bool ClaimChecker::is_beyond_chance() const {
  const auto chance = [&](Index cluster) {
    return static_cast<double>(table_->width()) / static_cast<double>(members_[cluster].size());
  };
  for (Index main = 0; main < clusters(); ++main) {
    for (Index other = 0; other < clusters(); ++other) {
      if (other != main && std::pow(std::max(separations_(other, main), separations_(main, other)),
                                    2) < 3 * (chance(main) + chance(other)))
        return false;
    }
  }
  return std::ranges::count_if(members_, [](const auto& rows) { return rows.size() >= 3; }) >= 2;
}

std::pair<Matrix, std::vector<int>> ClaimChecker::points() const {
  std::vector<Index> rows;
  std::vector<int> labels;
  for (int cluster = 0; cluster < clusters(); ++cluster) {
    rows.insert(rows.end(), members_[cluster].begin(), members_[cluster].end());
    labels.resize(rows.size(), cluster);
  }
  return {table_->read(rows), std::move(labels)};
}

OverlapQuestion ClaimChecker::overlap_question(const ClusterClaim& claim) const {
  auto [offsets, labels] = points();
  offsets.rowwise() -= offsets.row(0).eval();
  OverlapQuestion question{std::move(labels), guarantee_.least_sizes.front(), {}};
  for (Index second = 1; second < clusters(); ++second) {
    for (Index first = 0; first < second; ++first) {
      const Eigen::Map<const Vector> direction(
          claim.lines[pair_place(first, second)].direction.data(), offsets.cols());
      const Vector positions = offsets * direction;
      const double farthest = (offsets.cwiseAbs() * direction.cwiseAbs()).maxCoeff();
      const ByOrder bounds =
          (1 + rounding_error(8)) *
          powers_of((1 + spread_tolerance) *
                    ByOrder(guarantee_.spreads[(first * clusters()) + second].data()));
      question.limits.push_back({{positions.begin(), positions.end()},
                                 rounding_error(static_cast<double>(offsets.cols()) + 2) * farthest,
                                 {bounds[0], bounds[1], bounds[2], bounds[3]}});
    }
  }
  return question;
}

// Rivals with one main cluster hold, together, at most its size over their least share in it.
bool ClaimChecker::can_be_shared_out(Index cluster, double epsilon) const {
  double by_points = 0;
  double by_clusters = 0;
  for (Index main = 0; main < clusters(); ++main) {
    const double share = std::min(shares_(cluster, main), epsilon);
    by_points = std::max(by_points, share * static_cast<double>(guarantee_.points));
    by_clusters += share * static_cast<double>(members_[main].size()) /
                   (1 - std::min(epsilons_[main], epsilon));
  }
  return !(std::min(by_points, by_clusters) * (1 + 1e-9) <
           static_cast<double>(members_[cluster].size()));
}

Guarantee ClaimChecker::guarantee(const ClusterClaim& claim) const {
  Guarantee proved = guarantee_;
  if (!claim.overlap_proof.empty()) {
    proved.pseudoexpectation_epsilon =
        epsilon_from_overlap(check_overlap(overlap_question(claim), claim.overlap_proof));
  }
  proved.epsilon = std::min(proved.histogram_epsilon, proved.pseudoexpectation_epsilon.value_or(1));
  proved.one_to_one = std::ranges::none_of(indices_between(0, clusters()), [&](Index cluster) {
    return can_be_shared_out(cluster, proved.epsilon);
  });
  proved.informative =
      proved.beyond_chance && proved.one_to_one && proved.epsilon <= most_informative_epsilon;
  if (claim.loss_proof) {
    const auto [rows, labels] = points();
    proved.loss = check_loss(rows, labels, *claim.loss_proof);
  }
  return proved;
}

std::vector<std::array<int, 2>> ClaimChecker::overlapping() const {
  const Matrix mixing = shares_.cwiseMax(shares_.transpose());
  std::vector<std::array<int, 2>> pairs;
  for (int cluster = 0; cluster < clusters(); ++cluster) {
    if (epsilons_[cluster] <= most_informative_epsilon && !can_be_shared_out(cluster, 1)) continue;
    for (int other = 0; other < clusters(); ++other) {
      if (mixing(other, cluster) > mixing.col(cluster).maxCoeff() / 2)
        pairs.push_back({std::min(cluster, other), std::max(cluster, other)});
    }
  }
  std::ranges::sort(pairs, {}, [&](const std::array<int, 2>& pair) {
    return std::pair(std::min(separations_(pair[0], pair[1]), separations_(pair[1], pair[0])),
                     pair);
  });
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  return pairs;
}

}  // namespace planted
