#include "cluster/lines.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numbers>

#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr Index most_outline_rows = 2048;
constexpr Index most_distance_rows = 256;
constexpr Index neighbours_with_bins = 24;

/// The squared norm of the mean of x^(tensor 4), through the smaller of two Gram matrices.
double fourth_moment_norm(const Matrix& white) {
  const Index width = white.cols();
  const auto count = static_cast<double>(white.rows());
  if (width * (width + 1) / 2 > white.rows() / 4)
    return outer_products(white, white).array().square().square().sum() / (count * count);
  Matrix products(white.rows(), width * (width + 1) / 2);
  for (Index first = 0, place = 0; first < width; ++first) {
    for (Index second = 0; second <= first; ++second) {
      products.col(place++) = white.col(first).cwiseProduct(white.col(second)) *
                              (first == second ? 1 : std::numbers::sqrt2);
    }
  }
  return inner_products(products, products).squaredNorm() / (count * count);
}

std::optional<GaussianDistance> gaussian_distance(const Matrix& offsets) {
  const Index most = offsets.cols() <= 6 ? most_outline_rows : most_distance_rows;
  const Matrix few = offsets(thinned(indices_between(0, offsets.rows()), most), Eigen::all);
  const std::vector<Index> varying = independent_columns(few);
  if (varying.empty() || few.rows() <= std::ssize(varying) + 1) return {};
  const Matrix points = few(Eigen::all, varying);
  const Tally tally = tally_of(points, Vector::Ones(points.rows()), true);
  const Matrix white =
      Ellipsoid(tally.covariance).whiten(points.rowwise() - tally.mean.transpose());
  const auto d = static_cast<double>(white.cols());
  const double distance = fourth_moment_norm(white) -
                          (6 * white.rowwise().squaredNorm().array().square().mean()) +
                          (3 * d * (d + 2));
  if (!std::isfinite(distance)) return {};
  return GaussianDistance{std::max(distance, 0.0), d * (d + 1) * (d + 2) * (d + 3) / tally.count,
                          points.rows()};
}

/// Scaled so that the centres are 1 apart. Also returns their distance in deviations.
double set_direction(const Tally& first, const Tally& second, std::vector<double>& direction,
                     Matrix& scratch) {
  const Index width = first.mean.size();
  direction.resize(width);
  Eigen::Map<Vector> solved(direction.data(), width);
  const auto gap = second.mean - first.mean;
  scratch = first.covariance + second.covariance;
  // A column in which both are constant parts them perfectly, or not at all.
  const auto floors = (1e-12 * gap.array().square()) + 1e-250;
  if (is_dense(scratch)) {
    scratch.diagonal().array() = (scratch.diagonal().array() * (1 + 1e-9)) + floors;
    solved = gap;
    Eigen::LLT<Eigen::Ref<Matrix>>(scratch).solveInPlace(solved);
  } else {
    solved = gap.array() / (scratch.array() + floors);
  }
  const double squared = solved.dot(gap);
  solved /= squared;
  if (solved.allFinite()) return std::sqrt(2 * squared);
  solved.setZero();
  return 0;
}

}  // namespace

Outline outline_of(const Rows& table, std::span<const Index> rows, const Vector& centre) {
  const Matrix offsets = table.read(thinned(rows, most_outline_rows), centre);
  const bool dense = table.width() <= most_dense_columns;
  Tally tally = tally_of(offsets, Vector::Ones(offsets.rows()), dense);
  // A line fitted to a few points' chance correlations would make the rivals needlessly few.
  if (is_dense(tally.covariance)) {
    const double crowding = static_cast<double>(table.width()) / tally.count;
    tally.covariance.diagonal() *= 1 + (crowding * crowding);
  }
  return {{static_cast<double>(rows.size()), centre, std::move(tally.covariance)},
          dense ? gaussian_distance(offsets) : std::nullopt};
}

std::vector<PairLine> lines_between(const std::vector<Tally>& clusters) {
  const Index count = std::ssize(clusters);
  std::vector<PairLine> lines(count * (count - 1) / 2);
  Matrix distances = Matrix::Zero(count, count);
  parallel_for(count, [&](Index second) {
    Matrix scratch;
    for (Index first = 0; first < second; ++first) {
      distances(first, second) = distances(second, first) = set_direction(
          clusters[first], clusters[second], lines[pair_place(first, second)].direction, scratch);
    }
  });
  std::vector<Index> others = indices_between(0, count);
  const auto last = others.begin() + std::min(count, neighbours_with_bins + 1);
  for (Index cluster = 0; cluster < count; ++cluster) {
    std::ranges::partial_sort(others, last, {},
                              [&](Index other) { return distances(other, cluster); });
    for (const Index other : std::span(others.begin(), last)) {
      if (other == cluster) continue;
      // Finer bins take longer, and gain little where points are sparse.
      const bool fine =
          count <= 5 || std::min(clusters[cluster].count, clusters[other].count) >= 1000;
      lines[pair_place(cluster, other)].bins = fine ? 1024 : 256;
    }
  }
  return lines;
}

}  // namespace planted
