#include "cluster/kmeans.hpp"

#include <algorithm>
#include <numeric>

#include "core/rows.hpp"

namespace planted {
namespace {

constexpr int trials_per_seed = 4;
// No point counts for more than this many times the mean, or outliers would take every seed.
constexpr double most_relative_cost = 6;

Eigen::ArrayXd squared_distances_from(const Matrix& points, Index row) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(points.rows());
  for (Index column = 0; column < points.cols(); ++column)
    squares += (points.col(column).array() - points(row, column)).square();
  return squares;
}

/// Greedy k-means++ with capped costs. Also returns the typical squared distance to a seed.
std::pair<std::vector<Index>, double> spread_rows(const Matrix& points,
                                                  const Eigen::ArrayXd& weights, Index count,
                                                  RandomStream& random) {
  std::vector<Index> chosen{random.below(points.rows())};
  Eigen::ArrayXd costs = squared_distances_from(points, chosen.front());
  double typical = quantile(costs, 0.5);
  if (typical == 0) typical = costs.mean();
  Eigen::ArrayXd running(points.rows());
  while (std::ssize(chosen) < count) {
    const Eigen::ArrayXd capped = costs.min(most_relative_cost * typical);
    running = capped * weights;
    std::partial_sum(running.begin(), running.end(), running.begin());
    const double total = running[running.size() - 1];
    if (!(total > 0)) break;
    Eigen::ArrayXd best;
    double least = INFINITY;
    chosen.emplace_back();
    for (int attempt = 0; attempt < trials_per_seed; ++attempt) {
      const Index row =
          std::ranges::lower_bound(running, (1 - random.uniform()) * total) - running.begin();
      Eigen::ArrayXd squares = squared_distances_from(points, row);
      const double left = (weights * capped.min(squares)).sum();
      if (left >= least) continue;
      least = left;
      best = std::move(squares);
      chosen.back() = row;
    }
    costs = costs.min(best);
    if (least > 0) typical = least / weights.sum();
  }
  return {chosen, typical};
}

}  // namespace

Mixture seeds(const Sample& sample, const Ellipsoid& metric, Index count, Index candidates,
              RandomStream& random) {
  std::vector<Index> rows = indices_between(0, std::min(candidates, sample.count));
  if (sample.count > candidates)
    std::ranges::generate(rows, [&] { return random.below(sample.count); });
  const auto [chosen, typical] = spread_rows(metric.whiten(sample.points(rows, Eigen::all)),
                                             sample.weights(rows), count, random);
  const double variance = typical > 0 ? typical / static_cast<double>(sample.width()) : 1;
  Mixture mixture{is_dense(metric.covariance()) ? Covariance::tied : Covariance::tied_diagonal,
                  first_tails(sample, count),
                  {},
                  {metric}};
  for (const Index place : chosen) {
    mixture.parts.push_back({1 / static_cast<double>(chosen.size()), sample.points.row(rows[place]),
                             variance, static_cast<int>(mixture.size())});
  }
  return mixture;
}

Fit lloyd(const Fitter& fitter, Mixture mixture, int steps) {
  for (int step = 1;; ++step) {
    Fit fit = fitter.assess(std::move(mixture), Sums::diagonal, Assignment::hard);
    if (step >= steps || fitter.should_stop()) return fit;
    mixture = moved_means(std::move(fit));
  }
}

Mixture moved_means(Fit fit) {
  for (Index part = 0; part < fit.mixture.size(); ++part)
    fit.mixture.parts[part].mean = fit.tallies.parts[part].mean;
  return std::move(fit.mixture);
}

std::vector<int> kmeans_labels(const Matrix& points, int k, std::uint64_t seed) {
  constexpr int starts = 30;
  constexpr int steps = 12;
  Monitor unlimited({});
  const Vector ones = Vector::Ones(points.cols());
  const Fitter fitter({points, Vector::Ones(points.rows()), {ones, ones, ones, ones, ones, ones}},
                      {.k = k, .covariance = Covariance::tied_spherical}, unlimited);
  RandomStream random({seed, Purpose::starts});
  std::vector<int> best;
  double least = INFINITY;
  for (int start = 0; start < starts; ++start) {
    Mixture mixture = seeds(fitter.sample(), Ellipsoid(ones), k, points.rows(), random);
    mixture.tails = Tails::gaussian(points.cols());
    const Fit fit = lloyd(fitter, std::move(mixture), steps);
    const double loss = fit.mixture.parts.front().scale *
                        fitter.sample().weights.dot(fit.findings.col(squared_distance));
    if (loss >= least) continue;
    least = loss;
    best = fitter.labels(fit);
  }
  return best;
}

}  // namespace planted
