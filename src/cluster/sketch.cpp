#include "cluster/sketch.hpp"

#include <algorithm>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

/// The lower triangle. Once the monitor says stop, each stripe of columns gives only its first.
Matrix products_of_rows(const Sample& sample, std::span<const Index> rows, const Vector& units,
                        Monitor& monitor) {
  constexpr Index most_stripes = 8;
  constexpr Index block = 256;
  const Index length = std::max(4 * block, divide_up(sample.width(), most_stripes));
  std::vector<Matrix> sums(divide_up(sample.width(), length));
  parallel_ranges(sample.width(), length, [&](Index begin, Index end) {
    Matrix& sum = sums[begin / length].setZero(std::ssize(rows), std::ssize(rows));
    for (Index first = begin; first < end; first += block) {
      const auto columns = Eigen::seq(first, std::min(end, first + block) - 1);
      sum += gram_matrix(units(columns).cwiseInverse().asDiagonal() *
                         sample.points(rows, columns).transpose());
      if (monitor.should_stop()) return;
    }
  });
  for (std::size_t stripe = 1; stripe < sums.size(); ++stripe) sums[0] += sums[stripe];
  return std::move(sums[0]);
}

/// The descending eigenvalues before the last clear gap, among the first third.
Index count_outstanding(const Vector& values) {
  constexpr Index most = 100;
  const Index count = std::min(most, values.size() / 3);
  const Vector gaps = values.head(values.size() - 1) - values.tail(values.size() - 1);
  const double usual = quantile(gaps, 0.5);
  for (Index last = count - 1; last >= 0; --last) {
    if (gaps[last] > 20 * usual && gaps[last] > 0.25 * values[last]) return last + 1;
  }
  return 0;
}

}  // namespace

Sample principal_sketch(const Sample& sample, std::span<const Index> rows, const Vector& units,
                        Index least_axes, Monitor& monitor) {
  Matrix products = products_of_rows(sample, rows, units, monitor).selfadjointView<Eigen::Lower>();
  const Eigen::ArrayXd squares = products.diagonal();
  // Otherwise the longest rows would each be an axis.
  products.diagonal().setZero();
  const double typical = quantile((squares > 0).select(squares, NAN), 0.75);
  const Vector shrinking = (typical / squares.max(typical)).sqrt();
  products /= typical;
  const auto [values, vectors] =
      eigenpairs(shrinking.asDiagonal() * products * shrinking.asDiagonal());
  const Index axes = std::min(std::max(least_axes, count_outstanding(values) + 1),
                              (values.array() > 1e-9).count());

  Matrix points(std::ssize(rows), axes + 1);
  points.leftCols(axes) = products * (shrinking.asDiagonal() * vectors.leftCols(axes) *
                                      values.head(axes).cwiseSqrt().cwiseInverse().asDiagonal());
  const auto left = (squares / typical) - points.leftCols(axes).rowwise().squaredNorm().array();
  // Small beside the axes, so that lengths alone do not cut the first cells.
  points.col(axes) = left.max(1e-3 * squares / typical).max(1e-12).log() / 16;
  points.col(axes).array() -= quantile(points.col(axes), 0.5);
  return {points, sample.weights(rows), column_scales(points)};
}

Sample flattest_sketch(const Sample& sample, std::span<const Index> rows, Index columns) {
  const Vector kurtoses = Vector::NullaryExpr(sample.width(), [&](Index column) {
    const auto values = sample.points.col(column).head(sample.count).array();
    const Eigen::ArrayXd squares =
        ((values - values.mean()) / sample.scales.ranges[column]).square();
    return (squares.square().mean() + 1e-290) / (std::pow(squares.mean(), 2) + 1e-300);
  });
  std::vector<Index> kept = indices_between(0, sample.width());
  std::ranges::stable_sort(kept, {}, [&](Index column) { return kurtoses[column]; });
  kept.resize(columns);
  const Matrix points = sample.points(rows, kept);
  return {points, sample.weights(rows), column_scales(points)};
}

}  // namespace planted
