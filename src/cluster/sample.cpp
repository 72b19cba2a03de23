#include "cluster/sample.hpp"

#include <algorithm>
#include <numbers>

#include "cluster/posterior.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

// Beside a column's spread.
constexpr double least_step = 1e-9;

std::vector<double> present_values(const Vector& values) {
  std::vector<double> present(values.begin(), values.end());
  std::erase_if(present, [](double value) { return std::isnan(value); });
  return present;
}

/// A small gap between the sorted values if some repeat, and whether all gaps are multiples of it.
/// Without it, a component would gain without limit by sitting on one value.
std::pair<double, bool> rounding_step(const std::vector<double>& sorted) {
  std::vector<double> gaps;
  for (std::size_t place = 1; place < sorted.size(); ++place) {
    if (sorted[place] > sorted[place - 1]) gaps.push_back(sorted[place] - sorted[place - 1]);
  }
  if (gaps.empty() || gaps.size() + 1 == sorted.size()) return {0, false};
  const auto low = gaps.begin() + std::ssize(gaps) / 10;
  std::ranges::nth_element(gaps, low);
  const auto is_multiple = [&](double gap) {
    return std::abs(std::remainder(gap / *low, 1)) < 0.05;
  };
  return {*low, 10 * std::ranges::count_if(gaps, is_multiple) >= 8 * std::ssize(gaps)};
}

void scale_column(const Vector& values, Index column, ColumnScales& scales) {
  constexpr Index most_sorted = 512;
  std::vector<double> sorted =
      present_values(values(thinned(indices_between(0, values.size()), most_sorted)));
  std::ranges::sort(sorted);
  const auto cut = [&](std::size_t part) {
    if (sorted.empty()) return std::pair(0.0, 0.0);
    return std::pair(sorted[sorted.size() / part],
                     sorted[sorted.size() - 1 - (sorted.size() / part)]);
  };
  const auto [low, high] = cut(200);
  const double reach = high > low ? 2 * (high - low) : INFINITY;
  const auto near = values.array() >= low - reach && values.array() <= high + reach;
  scales.lows[column] = near.select(values, low).minCoeff();
  const double range = near.select(values, high).maxCoeff() - scales.lows[column];
  scales.ranges[column] = range > 0 ? range : 1;
  // The middle four fifths of a Gaussian span 2.56 standard deviations.
  const auto [first, last] = cut(10);
  scales.spreads[column] = last > first ? (last - first) / 2.56 : scales.ranges[column] / 2;
  const auto [gap, is_grid] = rounding_step(sorted);
  scales.steps[column] = is_grid ? gap : 0;
  const double step = std::max(gap, least_step * scales.spreads[column]);
  scales.floors[column] = step * step / 12;
  const auto count = static_cast<double>(std::max<Index>(1, near.count()));
  const double mean = near.select(values, 0).sum() / count;
  const double variance = near.select((values.array() - mean).square(), 0).sum() / count;
  // A Gaussian is as thin as an even spread over 4.13 deviations. Only in many columns does a
  // shortfall add up to much.
  const double deviations = 4.6 * std::exp(-1 / static_cast<double>(scales.widths.size()));
  scales.widths[column] =
      std::max(scales.ranges[column], deviations * std::sqrt(variance + scales.floors[column]));
}

}  // namespace

Sample::Sample(const MatrixView& rows, const Vector& row_weights, ColumnScales column_scales)
    : count(rows.rows()), scales(std::move(column_scales)) {
  // An odd number of tiles keeps the columns in different sets of the cache.
  const Index padded = ((divide_up(count, tile_rows) / 2 * 2) + 3) * tile_rows;
  points.resize(padded, rows.cols());
  points.topRows(count) = rows;
  RandomStream random({0, Purpose::points});
  for (Index column = 0; column < width(); ++column) {
    for (double& probe : points.col(column).tail(padded - count))
      probe = scales.lows[column] + (random.uniform() * scales.ranges[column]);
  }
  weights.setZero(padded);
  weights.head(count) = row_weights / row_weights.maxCoeff();
  const double most_share = std::max(0.01, 4 / static_cast<double>(count));
  while (weights.maxCoeff() > 1.1 * most_share * weights.sum())
    weights = weights.cwiseMin(most_share * weights.sum());
  weights /= weights.maxCoeff();
  weights *= weights.sum() / weights.squaredNorm();
  total = weights.sum();
}

bool Sample::allows_dense() const {
  return width() > 1 && width() <= most_dense_columns && count > 3 * width();
}

double Sample::mean_price() const {
  constexpr Index fully_charged = 16;
  constexpr double least_price = 1.25;
  const auto rest = static_cast<double>(std::max<Index>(0, width() - fully_charged));
  return (price() * static_cast<double>(width())) - (rest * std::max(0.0, price() - least_price));
}

void Sample::reorder(std::span<const Index> order) {
  for (Index column = 0; column < width(); ++column)
    points.col(column).head(count) = points.col(column)(order).eval();
  weights.head(count) = weights(order).eval();
}

double quantile(Vector values, double share) {
  const auto missing =
      std::ranges::remove_if(values, [](double value) { return std::isnan(value); });
  const Index count = missing.begin() - values.begin();
  if (count == 0) return NAN;
  double* place = values.data() + static_cast<Index>(share * static_cast<double>(count - 1));
  std::nth_element(values.data(), place, values.data() + count);
  return *place;
}

ColumnScales column_scales(const Matrix& points) {
  const Vector each(Vector::Zero(points.cols()));
  ColumnScales scales{each, each, each, each, each, each};
  parallel_ranges(points.cols(), 8, [&](Index begin, Index end) {
    for (Index column = begin; column < end; ++column)
      scale_column(points.col(column), column, scales);
  });
  return scales;
}

std::vector<Index> coarse_columns(const ColumnScales& scales, Index rows) {
  constexpr double least_rows_per_value = 20;
  std::vector<Index> columns = indices_between(0, scales.steps.size());
  // Most rows lie within two spreads of the middle.
  std::erase_if(columns, [&](Index column) {
    return static_cast<double>(rows) * scales.steps[column] <
           least_rows_per_value * 4 * scales.spreads[column];
  });
  return columns;
}

std::vector<Index> without_copies(const Matrix& points, const ColumnScales& scales) {
  std::vector<Index> rows = indices_between(0, points.rows());
  // Copies would have shown as repeats in every column.
  if ((scales.floors.array().sqrt() < least_step * scales.spreads.array()).any()) return rows;
  // On a small grid, rows coincide by chance.
  const double log_cells = (1 + (scales.ranges.array() / scales.steps.array())).log().sum();
  if (log_cells < std::log(100.0 * static_cast<double>(points.rows()))) return rows;
  Eigen::ArrayXd marks = Eigen::ArrayXd::Zero(points.rows());
  for (Index column = 0; column < points.cols(); ++column) {
    const auto cells = points.col(column).array() * (std::log(column + 2) / scales.spreads[column]);
    marks += cells.isNaN().select(std::numbers::pi, cells);
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) { return marks[row]; });
  std::vector<double> copies;
  for (Index place = 0; place < points.rows(); ++place) {
    if (place == 0 || marks[rows[place]] != marks[rows[place - 1]]) copies.push_back(0);
    ++copies.back();
  }
  // A few points repeated many times are clusters.
  const auto stride = copies.size() < 30
                          ? 1
                          : static_cast<Index>(quantile(
                                Eigen::Map<Vector>(copies.data(), std::ssize(copies)), 0.5));
  std::vector<Index> kept;
  for (Index first = 0; const double count : copies) {
    for (Index copy = 0; copy < static_cast<Index>(count); copy += stride)
      kept.push_back(rows[first + copy]);
    first += static_cast<Index>(count);
  }
  std::ranges::sort(kept);
  return kept;
}

Draw draw_rows(Index count, std::span<const double> weights, Index most, RandomKey key) {
  RandomStream random(key);
  if (weights.empty()) {
    std::vector<Index> rows =
        count > most ? random.distinct(most, count) : indices_between(0, count);
    std::ranges::sort(rows);
    return {std::move(rows), Vector::Ones(std::min(count, most))};
  }
  // Priority sampling (Duffield, Lund and Thorup 2007).
  std::vector<std::pair<double, Index>> priorities;
  for (Index row = 0; row < count; ++row) {
    if (weights[row] > 0) priorities.emplace_back(weights[row] / (1 - random.uniform()), row);
  }
  double threshold = 0;
  if (std::ssize(priorities) > most) {
    std::ranges::nth_element(priorities, priorities.begin() + most, std::greater());
    threshold = priorities[most].first;
    priorities.resize(most);
    std::ranges::sort(priorities, {}, &std::pair<double, Index>::second);
  }
  Draw draw{{}, Vector(std::ssize(priorities))};
  for (const auto& [priority, row] : priorities) {
    draw.weights[std::ssize(draw.rows)] = std::max(weights[row], threshold);
    draw.rows.push_back(row);
  }
  return draw;
}

}  // namespace planted
