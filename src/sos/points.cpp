#include "sos/points.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr std::size_t most_points = 64;
// In working variables. A flat minimum is located far less precisely than its value.
constexpr double same_place = 3e-3;
constexpr double same_value = 1e-9;
// A point may gain this much by how little it breaks the constraints, and must not oust exact ones.
constexpr double same_constrained_value = 1e-7;
// Seconds on a nominal core.
constexpr double glance_work = 0.002;
constexpr double explore_work = 0.03;

void add_if_new(LocalMinimum candidate, std::vector<LocalMinimum>& points) {
  const auto is_near = [&](const LocalMinimum& other) {
    return (other.point - candidate.point).lpNorm<Eigen::Infinity>() < same_place;
  };
  if (points.size() < most_points && std::ranges::none_of(points, is_near))
    points.push_back(std::move(candidate));
}

}  // namespace

PointSearch::PointSearch(const WorkingModel& model, const SignSymmetry& symmetry, const Plan& plan,
                         std::uint64_t seed)
    : model_(model),
      symmetry_(symmetry),
      plan_(plan),
      search_(model),
      key_{seed, Purpose::points} {}

std::vector<Vector> PointSearch::draws(const GaussianStarts& gaussian, Index count) {
  std::vector<Vector> starts;
  // Near a single point, what variance is left points to its rivals, so every other draw widens it.
  const double widening = 1 / std::sqrt(std::clamp(gaussian.greatest_variance(), 1e-8, 1.0));
  for (; count > 0; --count, ++key_.task) {
    starts.emplace_back(gaussian.mean() +
                        gaussian.deviation(key_) * (key_.task % 2 == 0 ? 1 : 2 * widening));
  }
  return starts;
}

void PointSearch::descend_from(std::vector<Vector> starts) {
  std::vector<std::optional<LocalMinimum>> reached(starts.size());
  parallel_for(std::ssize(starts),
               [&](Index at) { reached[at] = search_.descend(std::move(starts[at])); });
  std::vector<LocalMinimum> all = std::exchange(best_, {});
  for (auto& candidate : reached) {
    if (!candidate) continue;
    if (search_.has_reals()) visited_.push_back(candidate->point);
    all.push_back(std::move(*candidate));
  }
  std::ranges::stable_sort(all, {}, &LocalMinimum::value);
  const double least = all.empty() ? 0 : all.front().value;
  const bool has_leeway = search_.has_reals() && !model_.problem.constraints.empty();
  const double tie = has_leeway ? same_constrained_value : same_value;
  for (LocalMinimum& candidate : all) {
    if (candidate.value <= least + (tie * (1 + std::abs(least))))
      add_if_new(std::move(candidate), best_);
  }
}

void PointSearch::glance(const MomentOf& moment_of) {
  const GaussianStarts gaussian(model_, plan_.cliques, moment_of);
  const Index affordable = std::clamp<Index>(glance_work / search_.work(), 4, 64);
  std::vector<Vector> starts{gaussian.mean()};
  if (search_.has_reals() && plan_.cliques.size() == 1)
    std::ranges::move(atoms_of(model_, plan_.degree, moment_of, key_), std::back_inserter(starts));
  std::vector<Vector> fresh;
  for (Vector& start : starts) {
    const auto is_near = [&](const Vector& other) {
      return (start - other).norm() < 0.2 * other.norm();
    };
    if (std::ssize(fresh) < affordable && std::ranges::none_of(visited_, is_near) &&
        std::ranges::none_of(fresh, is_near))
      fresh.push_back(std::move(start));
  }
  // A descent in real variables is dear, so random ones wait until the solve is seen to be slow.
  if (!search_.has_reals() || ++glances_ > 3 || (best_.empty() && gaussian.mean().isZero()))
    std::ranges::move(draws(gaussian, affordable - std::ssize(fresh)), std::back_inserter(fresh));
  descend_from(std::move(fresh));
}

void PointSearch::explore(const MomentOf& moment_of, Monitor& monitor) {
  const GaussianStarts gaussian(model_, plan_.cliques, moment_of);
  const bool is_point = gaussian.greatest_variance() < 1e-4;
  if (is_point && !best_.empty() && (best_.front().point - gaussian.mean()).norm() < same_place)
    return;
  descend_from({gaussian.mean()});
  if ((is_point && !best_.empty()) || monitor.cancelled()) return;
  std::vector<Vector> starts =
      draws(gaussian, std::clamp<Index>(explore_work / search_.work(), 4, 200));
  if (plan_.cliques.size() == 1)
    std::ranges::move(atoms_of(model_, plan_.degree, moment_of, key_), std::back_inserter(starts));
  descend_from(std::move(starts));
}

std::vector<Point> PointSearch::points() const {
  std::vector<LocalMinimum> all = best_;
  for (const std::vector<int>& flip : symmetry_.flips()) {
    for (LocalMinimum mirrored : std::vector(all)) {
      mirrored.point(flip) *= -1;
      add_if_new(std::move(mirrored), all);
    }
  }
  std::vector<Point> points;
  points.reserve(all.size());
  for (const auto& [working, value] : all) {
    const Vector own = search_.own_coordinates(working);
    points.push_back(
        {{own.begin(), own.end()}, model_.unscaled(value) + 0.0, search_.violation(own)});
  }
  std::ranges::sort(points, {}, [](const Point& point) {
    std::vector<double> key = point.coordinates;
    for (double& coordinate : key) coordinate = std::round(coordinate * 1e4);
    return key;
  });
  return points;
}

}  // namespace planted
