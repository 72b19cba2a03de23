#include "cluster/sample.hpp"

#include <algorithm>

#include "cluster/posterior.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/rows.hpp"

namespace planted {
namespace {

std::vector<double> present_values(const Vector& values) {
  std::vector<double> present(values.begin(), values.end());
  std::erase_if(present, [](double value) { return std::isnan(value); });
  return present;
}

/// The step of the grid that the sorted values lie on, if repeats show that there is one. Without
/// it, a component would gain without limit by sitting on one value.
double rounding_step(const std::vector<double>& sorted) {
  std::vector<double> gaps;
  for (std::size_t place = 1; place < sorted.size(); ++place) {
    if (sorted[place] > sorted[place - 1]) gaps.push_back(sorted[place] - sorted[place - 1]);
  }
  if (gaps.empty() || gaps.size() + 1 == sorted.size()) return 0;
  const auto low = gaps.begin() + std::ssize(gaps) / 10;
  std::ranges::nth_element(gaps, low);
  return *low;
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
  const double step = std::max(rounding_step(sorted), 1e-9 * scales.spreads[column]);
  scales.floors[column] = step * step / 12;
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
  ColumnScales scales{Vector(points.cols()), Vector(points.cols()), Vector(points.cols()),
                      Vector(points.cols())};
  parallel_ranges(points.cols(), 8, [&](Index begin, Index end) {
    for (Index column = begin; column < end; ++column)
      scale_column(points.col(column), column, scales);
  });
  return scales;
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
