#include "cluster/sos_frame.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/sos_rounding.hpp"
#include "core/random.hpp"
#include "core/require.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

constexpr Index most_pairwise_points = 600;
constexpr Index least_thinned_size = 20;
constexpr Index most_program_axes = 32;
constexpr Index most_whitened_columns = 256;

/// Of the labelled points from their clusters' means, scaled so that R' R is the pooled covariance.
Matrix pooled_residuals(const Matrix& points, const std::vector<int>& labels, int k) {
  const Matrix means = means_by_label(points, labels, k);
  Matrix residuals(std::ranges::count_if(labels, [](int label) { return label >= 0; }),
                   points.cols());
  for (Index row = 0, kept = 0; row < points.rows(); ++row) {
    if (labels[row] >= 0) residuals.row(kept++) = points.row(row) - means.row(labels[row]);
  }
  return residuals / std::sqrt(std::max<Index>(residuals.rows() - k, 1));
}

/// The correlations are shrunk by as much as sampling error explains of them.
Matrix whiten_by_pilot(Matrix points, const std::vector<int>& labels, int k) {
  const auto anchor = std::ranges::max_element(labels) - labels.begin();
  points.rowwise() -= points.row(anchor).eval();
  Matrix residuals = pooled_residuals(points, labels, k);
  const Matrix means = means_by_label(points, labels, k);
  for (Index axis = 0; axis < points.cols(); ++axis) {
    // A column may be constant within the clusters, or altogether.
    double scale = residuals.col(axis).stableNorm();
    const double range = means.col(axis).lpNorm<Eigen::Infinity>();
    if (scale <= 1e-12 * range) scale = range > 0 ? 1e-2 * range : 1;
    residuals.col(axis) /= scale;
    // Eighth powers of the furthest outliers must stay finite.
    points.col(axis) = (points.col(axis) / scale).cwiseMax(-1e15).cwiseMin(1e15);
  }
  const Index dimension = points.cols();
  if (dimension == 1 || dimension > most_whitened_columns) return points;
  Matrix correlations = inner_products(residuals, residuals);
  correlations.diagonal().setZero();
  const double chance = dimension * (dimension - 1.0) / std::max<Index>(residuals.rows() - k, 1);
  correlations *= std::clamp(1 - (chance / correlations.squaredNorm()), 0.0, 0.999);
  correlations.diagonal().setOnes();
  divide_by_transpose(points, *cholesky(std::move(correlations)));
  return points;
}

/// Each cluster counts alike in the covariance, so that a small one keeps its direction.
Matrix leading_components(const Matrix& points, const std::vector<int>& labels, int k) {
  const Index axes = std::clamp<Index>(k - 1, 1, most_program_axes);
  if (points.cols() <= axes) return points;
  const Matrix means = means_by_label(points, labels, k);
  const Matrix residuals = pooled_residuals(points, labels, k);
  Matrix spread(residuals.rows() + k, points.cols());
  spread << residuals, (means.rowwise() - means.colwise().mean()) / std::sqrt(k);
  if (spread.cols() <= spread.rows())
    return product(points, eigenpairs(inner_products(spread, spread)).vectors.leftCols(axes));
  Matrix directions =
      inner_products(spread, eigenpairs(outer_products(spread, spread)).vectors.leftCols(axes));
  for (auto direction : directions.colwise()) direction.normalize();
  return product(points, directions);
}

/// Thins the largest clusters first. The outliers are kept too few to make up a set of their own.
std::vector<Index> balanced_sample(const std::vector<std::vector<Index>>& groups, Index smallest,
                                   std::uint64_t seed) {
  const auto taken = [&](const std::vector<Index>& group, Index quota) {
    return std::min(std::ssize(group),
                    &group == &groups.back() ? std::min(quota, smallest) / 2 : quota);
  };
  // A cluster much larger than the sets would fall into several, and draw weight from the others.
  Index quota = std::clamp(2 * smallest, least_thinned_size, most_pairwise_points);
  for (;; --quota) {
    Index total = 0;
    for (const auto& group : groups) total += taken(group, quota);
    if (total <= most_pairwise_points) break;
  }
  RandomStream random({seed, Purpose::sample});
  std::vector<Index> rows;
  for (const auto& group : groups) {
    for (const Index at : random.distinct(taken(group, quota), std::ssize(group)))
      rows.push_back(group[at]);
  }
  std::ranges::sort(rows);
  return rows;
}

/// Unlabels the clusters of one point, unless there are no others. Returns the least size left.
Index smallest_cluster(std::vector<int>& labels, int k) {
  auto groups = rows_by_label(labels, k);
  std::ranges::sort(groups, {}, &std::vector<Index>::size);
  if (groups.back().size() < 2) return 1;
  auto group = groups.begin();
  for (; group->size() < 2; ++group) {
    for (const Index row : *group) labels[row] = -1;
  }
  return std::ssize(*group);
}

}  // namespace

SosFrame frame_task(const SosTask& task) {
  require(task.k <= most_pairwise_points / 4, "k is {}; the pairwise program takes at most {}",
          task.k, most_pairwise_points / 4);
  std::vector<int> pilot = task.pilot;
  if (std::ranges::max(pilot) < 0) std::ranges::fill(pilot, 0);
  unlabel_strays(whiten_by_pilot(task.points, pilot, task.k), pilot, task.k);
  const Index smallest = smallest_cluster(pilot, task.k);
  SosFrame frame;
  std::vector<int> outliers_last = pilot;
  std::ranges::replace(outliers_last, -1, task.k);
  frame.rows = balanced_sample(rows_by_label(outliers_last, task.k + 1), smallest, task.seed);
  for (const Index row : frame.rows) frame.pilot.push_back(pilot[row]);
  frame.size = smallest_cluster(frame.pilot, task.k);
  frame.whitened = whiten_by_pilot(task.points, pilot, task.k)(frame.rows, Eigen::all);
  frame.reduced = leading_components(frame.whitened, frame.pilot, task.k);
  return frame;
}

}  // namespace planted
