#include "cluster/moves.hpp"

#include <algorithm>
#include <numbers>

#include "cluster/cuts.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

constexpr Index merging_neighbours = 4;

double merging_cost(const Mixture& mixture, Index first, Index second) {
  const Vector gap = mixture.parts[second].mean - mixture.parts[first].mean;
  const Vector direction = mixture.form(first).solve(gap) + mixture.form(second).solve(gap);
  const auto bump = [&](Index part, double mean) {
    return Bump{
        mixture.parts[part].weight, mean,
        (mixture.parts[part].scale * mixture.form(part).variance_along(direction)) + 1e-300};
  };
  const double weight = mixture.parts[first].weight + mixture.parts[second].weight;
  const double share = mixture.parts[first].weight / weight;
  const auto width = static_cast<double>(mixture.width());
  const double log_ratio =
      (mixture.log_determinant(first) - mixture.log_determinant(second)) / width;
  const double across =
      (width - 1) * (std::log(1 - share + (share * std::exp(log_ratio))) - (share * log_ratio)) / 2;
  return weight * merging_loss(bump(first, 0), bump(second, gap.dot(direction)), across);
}

double deleting_cost(const Mixture& mixture, Index part) {
  const double weight = mixture.parts[part].weight;
  const double background = mixture.background + 1e-300;
  const double cost = (weight * (mixture.typical_log_density(part) + mixture.log_volume -
                                 std::log(weight + background))) -
                      (background * std::log1p(weight / background));
  // That counts each point for one side alone, which understates a part close to the background.
  return std::max(cost, 0.0) + (0.1 * weight * std::exp(std::min(cost / weight, 0.0)));
}

Vector principal_axis(const Matrix& points, const Vector& weights, const Ellipsoid& metric,
                      RandomStream& random) {
  constexpr int steps = 8;
  Vector positions = points * metric.solve(points.row(random.below(points.rows())) -
                                           (points.row(random.below(points.rows())) / 2));
  Vector direction;
  for (int step = 0; step < steps; ++step) {
    direction = metric.solve(points.transpose() * weights.cwiseProduct(positions));
    positions.noalias() = points * direction;
    positions /= positions.norm() + 1e-300;
  }
  return direction;
}

/// A covariance can stretch over two clusters, and their axis is then nothing special
/// in its metric. The columns' spreads, or the shape of the points, may still show it.
Cut best_cut(const Matrix& points, const Vector& weights, const Mixture& mixture, Index part,
             const Ellipsoid& pooled, const Sample& sample, RandomStream& random) {
  // The end of a heavy tail would pass for a cluster, and hide a real one.
  const CutLimits limits{sample.scales.floors, mixture.tails.freedom() <= 12 ? 0.1 : 1e-6};
  const auto along_axis = [&](const Ellipsoid& metric) {
    return refine_cut(points, weights, mixture.form(part), limits,
                      principal_axis(points, weights, metric, random));
  };
  const auto better = [](const Cut& first, const Cut& second) {
    return second.gain > first.gain ? second : first;
  };
  Cut cut = along_axis(pooled);
  if (is_round(mixture.family)) return cut;
  if (!is_dense(mixture.family)) {
    return better(cut,
                  refine_cut(points, weights, mixture.form(part), limits, flattest_column(points)));
  }
  cut = better(cut, along_axis(Ellipsoid(diagonal_of(pooled.covariance()))));
  if (points.cols() <= 2 || points.rows() < 8 * points.cols()) return cut;
  Matrix own = tally_of(points, weights, true).covariance;
  add_to_diagonal(own, limits.floors);
  return better(cut, ungaussian_cut(points, Ellipsoid(std::move(own)), limits, random));
}

/// A cut's gain is over one Gaussian as long as the points are. A diagonal part is not that long,
/// and so gains this much more for each point.
double stretching_gain(const Mixture& mixture, Index part, const Vector& direction,
                       double variance) {
  const double stretch =
      variance / (mixture.parts[part].scale * mixture.form(part).variance_along(direction));
  return stretch > 1 ? (stretch - 1 - std::log(stretch)) / 2 *
                           (1 - (1 / static_cast<double>(mixture.width())))
                     : 0;
}

Addition split_of(const Fit& fit, const Sample& sample, Index part, std::span<const Index> rows,
                  const Ellipsoid& pooled, RandomStream random) {
  Addition split{-std::numeric_limits<double>::infinity(), part, {}};
  if (rows.size() < 2) return split;
  const Tally& whole = fit.tallies.parts[part];
  Matrix points = sample.points(rows, Eigen::all);
  const double freedom = fit.mixture.tails.freedom();
  Vector weights =
      sample.weights(rows).array() / (freedom + fit.findings(rows, squared_distance).array());
  weights *= static_cast<double>(rows.size()) / weights.sum();
  const Vector mean = points.transpose() * weights / weights.sum();
  points.rowwise() -= mean.transpose();
  const Cut cut = best_cut(points, weights, fit.mixture, part, pooled, sample, random);
  if (!std::isfinite(cut.gain)) return split;
  const Eigen::ArrayXd above = ((points * cut.direction).array() >= cut.threshold).cast<double>();
  if (above.minCoeff() == above.maxCoeff()) return split;
  for (const Eigen::ArrayXd& side : {above, Eigen::ArrayXd(1 - above)}) {
    Tally tally = tally_of(points, side * weights.array(), is_dense(whole.covariance));
    tally.count =
        whole.count * side.matrix().dot(sample.weights(rows)) / sample.weights(rows).sum();
    tally.mean += mean;
    split.parts.push_back(std::move(tally));
  }
  split.gain = cut.gain * whole.count / weights.sum();
  if (!is_dense(fit.mixture.family)) {
    const double variance = weights.dot((points * cut.direction).cwiseAbs2()) / weights.sum();
    split.gain += whole.count * stretching_gain(fit.mixture, part, cut.direction, variance);
  }
  return split;
}

/// The points that the mixture explains worst, some of which may be a cluster that it lacks.
class Misfits {
 public:
  Misfits(const Fit& fit, const Sample& sample, const Ellipsoid& pooled)
      : total_(sample.total), log_determinant_(pooled.log_determinant()) {
    const auto distances = fit.findings.col(squared_distance).head(sample.count);
    const double far = quantile(distances(thinned(indices_between(0, sample.count), 512)), 0.97);
    std::vector<Index> all;
    for (Index row = 0; row < sample.count; ++row) {
      if (distances[row] > far || fit.findings(row, stray_chance) > 0.5) all.push_back(row);
    }
    const std::vector<Index> rows = thinned(all, 256);
    points_ = sample.points(rows, Eigen::all);
    white_ = pooled.whiten(points_).transpose();
    weights_ = sample.weights(rows) * (sample.weights(all).sum() / sample.weights(rows).sum());
    log_densities_ = fit.findings(rows, log_density);
    strays_ = (fit.findings(rows, stray_chance).array() > 0.5).count();
    floor_ = pooled.relative_size(sample.scales.floors);
  }

  [[nodiscard]] Index count() const { return points_.rows(); }
  [[nodiscard]] Index strays() const { return strays_; }

  /// The ball about the point that would gain most from a part of its own.
  [[nodiscard]] std::pair<double, std::vector<Index>> best_ball(Index centre) const {
    const Vector distances = (white_.colwise() - white_.col(centre)).colwise().squaredNorm();
    std::vector<Index> members = indices_between(0, count());
    std::pair<double, std::vector<Index>> best{0, {}};
    for (Index size = count(); size >= 4; size = size * 3 / 5) {
      std::ranges::nth_element(members, members.begin() + size - 1, {},
                               [&](Index member) { return distances[member]; });
      members.resize(size);
      const double gain = ball_gain(members, centre, distances);
      if (gain > best.first) best = {gain, members};
    }
    return best;
  }

  [[nodiscard]] Tally tally(const std::vector<Index>& members, bool dense) const {
    return tally_of(points_(members, Eigen::all), weights_(members), dense);
  }

 private:
  [[nodiscard]] double ball_gain(const std::vector<Index>& members, Index centre,
                                 const Vector& distances) const {
    const Eigen::Map<const Eigen::Array<Index, Eigen::Dynamic, 1>> picked(members.data(),
                                                                          std::ssize(members));
    const auto width = static_cast<double>(white_.rows());
    const auto size = static_cast<double>(members.size());
    Vector sum = Vector::Zero(white_.rows());
    for (const Index member : members) sum += white_.col(member);
    const double scatter =
        distances(picked).mean() - ((sum / size) - white_.col(centre)).squaredNorm();
    // The factor predicts new points, which lie further from the mean than those that made it.
    const double variance = std::max(scatter / width * (size + 1) / (size - 1), floor_);
    const double entropy =
        ((width * (1 + std::log(2 * std::numbers::pi * variance))) + log_determinant_) / 2;
    const double weight = weights_(picked).sum();
    return (weight * (std::log(weight / total_) - entropy - 1)) -
           weights_(picked).dot(log_densities_(picked));
  }

  double total_;
  double log_determinant_;
  double floor_;
  Index strays_;
  Matrix points_;
  Matrix white_;  ///< A column for each point.
  Vector weights_;
  Vector log_densities_;
};

void add_births(const Misfits& misfits, bool dense, RandomStream& random,
                std::vector<Addition>& additions) {
  constexpr Index most_trials = 16;
  const Index trials = std::min({misfits.count() / 4, 4 + (misfits.strays() / 2), most_trials});
  std::vector<std::pair<double, std::vector<Index>>> balls;
  for (const Index centre : random.distinct(trials, misfits.count()))
    balls.push_back(misfits.best_ball(centre));
  std::ranges::sort(balls, std::greater());
  std::vector<bool> taken(misfits.count());
  for (const auto& [gain, members] : balls) {
    if (gain <= 0 || std::ranges::any_of(members, [&](Index member) { return taken[member]; }))
      continue;
    for (const Index member : members) taken[member] = true;
    additions.push_back({gain, the_background, {misfits.tally(members, dense)}});
  }
}

}  // namespace

std::vector<Removal> removals_of(const Mixture& mixture, const Sample& sample) {
  Matrix means(mixture.size(), mixture.width());
  for (Index part = 0; part < mixture.size(); ++part) means.row(part) = mixture.parts[part].mean;
  means = mixture.pooled().whiten(means);
  std::vector<std::pair<Index, Index>> pairs;
  std::vector<Index> nearest = indices_between(0, mixture.size());
  const auto last = nearest.begin() + std::min(merging_neighbours + 1, mixture.size());
  std::vector<Removal> removals;
  for (Index part = 0; part < mixture.size(); ++part) {
    removals.push_back({sample.total * deleting_cost(mixture, part), part, the_background});
    const Vector distances = (means.rowwise() - means.row(part)).rowwise().squaredNorm();
    std::ranges::partial_sort(nearest, last, {}, [&](Index other) { return distances[other]; });
    for (const Index other : std::span(nearest.begin(), last)) {
      if (other != part) pairs.emplace_back(std::minmax(part, other));
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  for (const auto& [first, second] : pairs)
    removals.push_back({sample.total * merging_cost(mixture, first, second), first, second});
  std::erase_if(removals, [](const Removal& removal) { return std::isnan(removal.cost); });
  std::ranges::stable_sort(removals, {}, &Removal::cost);
  return removals;
}

std::vector<Addition> additions_of(const Fit& fit, const Sample& sample,
                                   std::span<const Index> starts, RandomStream& random) {
  const Ellipsoid pooled = fit.mixture.pooled();
  const Index most_rows = std::max<Index>(384, 32 * sample.width());
  const std::uint64_t seed = random.bits();
  std::vector<Addition> additions(fit.mixture.size());
  const Index grain = divide_up(50'000 * fit.mixture.size(), sample.points.size());
  parallel_ranges(fit.mixture.size(), grain, [&](Index begin, Index end) {
    for (Index part = begin; part < end; ++part) {
      additions[part] = split_of(
          fit, sample, part, thinned(indices_between(starts[part], starts[part + 1]), most_rows),
          pooled, RandomStream({seed, Purpose::starts, static_cast<std::uint32_t>(part)}));
    }
  });
  std::erase_if(additions, [](const Addition& addition) { return addition.parts.empty(); });
  add_births({fit, sample, pooled}, is_dense(fit.tallies.parts.front().covariance), random,
             additions);
  std::ranges::stable_sort(additions, std::greater(), &Addition::gain);
  return additions;
}

bool MoveSet::allows(const Removal& removal) const {
  return !touched_[removal.part] && (removal.into == the_background || !touched_[removal.into]);
}

bool MoveSet::allows(const Addition& addition) const {
  return addition.from == the_background || !touched_[addition.from];
}

void MoveSet::add(const Removal& removal) {
  touched_[removal.part] = true;
  if (removal.into != the_background) touched_[removal.into] = true;
  removals_.push_back(removal);
}

void MoveSet::add(const Addition& addition) {
  if (addition.from != the_background) touched_[addition.from] = true;
  additions_.push_back(&addition);
}

Tallies MoveSet::applied_to(Tallies tallies) const {
  std::vector<Tally>& parts = tallies.parts;
  for (const auto& [cost, part, into] : removals_) {
    if (into == the_background) {
      tallies.background += parts[part].count;
    } else {
      parts[into] = combined(parts[into], parts[part]);
    }
    parts[part].count = 0;
  }
  for (const Addition* addition : additions_) {
    if (addition->from != the_background) parts[addition->from].count = 0;
    parts.insert(parts.end(), addition->parts.begin(), addition->parts.end());
  }
  std::erase_if(parts, [](const Tally& tally) { return tally.count == 0; });
  return tallies;
}

}  // namespace planted
