#include "cluster/columns.hpp"

#include "core/require.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

std::vector<Index> varying_columns(const Matrix& points) {
  std::vector<Index> columns;
  for (Index column = 0; column < points.cols(); ++column) {
    const double range = points.col(column).maxCoeff<Eigen::PropagateNumbers>() -
                         points.col(column).minCoeff<Eigen::PropagateNumbers>();
    const bool is_minute = range > 0 && range < 1 / largest_value;
    require(!is_minute, "column {} (counting from 0) varies by only {:g}; rescale it", column,
            range);
    if (range > 0) columns.push_back(column);
  }
  // Points that are all the same are one cluster, in any column that they have.
  for (Index column = 0; column < points.cols() && columns.empty(); ++column) {
    if (!points.col(column).array().isNaN().all()) columns.push_back(column);
  }
  require(!columns.empty(), "every cell is missing");
  return columns;
}

/// A column that is a sum of others, as a total is, would let every part be flat in one direction.
std::vector<Index> unrelated_columns(const Matrix& points, const ColumnScales& scales) {
  std::vector<Index> all = indices_between(0, points.cols());
  if (points.cols() < 2 || points.cols() > most_dense_columns) return all;
  // One far row would make any two of its columns look alike, and NaN fails the test too.
  Eigen::Array<bool, Eigen::Dynamic, 1> is_typical =
      Eigen::Array<bool, Eigen::Dynamic, 1>::Ones(points.rows());
  for (const Index column : all)
    is_typical = is_typical && points.col(column).array().abs() <= scales.ranges[column];
  std::vector<Index> rows = indices_between(0, points.rows());
  std::erase_if(rows, [&](Index row) { return !is_typical[row]; });
  if (std::ssize(rows) < std::max(3 * points.cols(), points.rows() / 2)) return all;
  std::vector<Index> kept = independent_columns(points(rows, Eigen::all));
  if (kept.empty()) return all;
  return kept;
}

ModelColumns measured(const Matrix& points, std::vector<Index> columns) {
  const std::vector<Index> few = thinned(indices_between(0, points.rows()), 255);
  Vector origin = Vector::NullaryExpr(std::ssize(columns), [&](Index place) {
    const double median = quantile(points(few, columns[place]), 0.5);
    return std::isnan(median) ? quantile(points.col(columns[place]), 0.5) : median;
  });
  ColumnScales scales = column_scales(points(Eigen::all, columns).rowwise() - origin.transpose());
  return {std::move(columns), std::move(origin), std::move(scales)};
}

}  // namespace

void check_values(const Matrix& points, std::span<const Index> rows,
                  std::span<const Index> columns) {
  if ((points.array().abs() >= largest_value).count() == 0) return;
  for (Index place = 0; place < points.rows(); ++place) {
    for (Index column = 0; column < points.cols(); ++column)
      check_value(points(place, column), rows[place], columns[column]);
  }
}

ModelColumns choose_model_columns(const Matrix& points) {
  ModelColumns varying = measured(points, varying_columns(points));
  std::vector<Index> kept = unrelated_columns(
      points(Eigen::all, varying.places).rowwise() - varying.origin.transpose(), varying.scales);
  if (kept.size() == varying.places.size()) return varying;
  for (Index& place : kept) place = varying.places[place];
  return measured(points, std::move(kept));
}

}  // namespace planted
