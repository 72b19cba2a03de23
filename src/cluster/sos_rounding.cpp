#include "cluster/sos_rounding.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/kmeans.hpp"
#include "core/require.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

/// Wilson and Hilferty's approximation of the chi-square quantile with this normal score.
double chi_square_at_score(double freedom, double score) {
  const double variance = 2 / (9 * freedom);
  return freedom * std::pow(1 - variance + (score * std::sqrt(variance)), 3);
}

}  // namespace

void check_sos_task(const SosTask& task) {
  const Index count = task.points.rows();
  require(task.k >= 1 && task.k <= count, "k is {}; it must be from 1 to the {} points", task.k,
          count);
  require(task.points.cols() > 0, "the points have no columns");
  require(
      std::ssize(task.pilot) == count &&
          std::ranges::all_of(task.pilot, [&](int label) { return label >= -1 && label < task.k; }),
      "the pilot must give each of the {} points a label from -1 to {}", count, task.k - 1);
}

Matrix pair_squares(const Matrix& points) {
  Matrix squares(points.rows(), points.rows());
  for (Index point = 0; point < points.rows(); ++point)
    squares.col(point) = (points.rowwise() - points.row(point)).rowwise().squaredNorm();
  return squares;
}

Matrix means_by_label(const Matrix& points, const std::vector<int>& labels, int k) {
  const auto rows = rows_by_label(labels, k);
  Matrix means = Matrix::Zero(k, points.cols());
  for (int label = 0; label < k; ++label) {
    if (!rows[label].empty()) means.row(label) = points(rows[label], Eigen::all).colwise().mean();
  }
  return means;
}

void unlabel_strays(const Matrix& points, std::vector<int>& labels, int k) {
  constexpr double stray_score = 4;
  for (const auto& rows : rows_by_label(labels, k)) {
    if (rows.empty()) continue;
    Matrix members = points(rows, Eigen::all);
    for (auto column : members.colwise()) column.array() -= quantile(column, 0.5);
    const Vector squares = members.rowwise().squaredNorm();
    const double variance = quantile(squares, 0.5) / chi_square_at_score(points.cols(), 0);
    const double reach = std::max(variance, 1.0) * chi_square_at_score(points.cols(), stray_score);
    for (Index at = 0; at < squares.size(); ++at) {
      if (squares[at] > reach) labels[rows[at]] = -1;
    }
  }
}

std::vector<int> round_comembership(const Matrix& comembership, const Matrix& points, int k,
                                    std::uint64_t seed) {
  // The program favours large clusters, so that a small one's points may be far below the mean.
  const double least_use = 0.05 * comembership.diagonal().mean();
  std::vector<Index> used;
  for (Index row = 0; row < points.rows(); ++row) {
    if (comembership(row, row) > least_use) used.push_back(row);
  }
  std::vector<int> labels(points.rows());
  if (used.empty()) return labels;
  const Matrix members = points(used, Eigen::all);
  const Matrix sets = comembership(used, used).cwiseMax(0);
  const Matrix smoothed =
      sets.colwise().sum().cwiseInverse().asDiagonal() * inner_products(sets, members);
  const std::vector<int> found = kmeans_labels(smoothed, std::min<Index>(k, members.rows()), seed);
  Matrix means = means_by_label(members, found, k);
  for (int label = 0; label < k; ++label) {
    if (std::ranges::count(found, label) == 0) means.row(label).setConstant(INFINITY);
  }
  for (Index row = 0; row < points.rows(); ++row)
    (means.rowwise() - points.row(row)).rowwise().squaredNorm().minCoeff(&labels[row]);
  return labels;
}

}  // namespace planted
