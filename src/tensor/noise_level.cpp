#include "tensor/noise_level.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/random.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

/// For a relative standard error of 1.17 / sqrt(size) = 0.9%.
constexpr Index noise_sample_size = 16384;

/// One number from each of `wanted` equal stretches of [0, count).
std::vector<Index> spread_sample(Index count, Index wanted) {
  if (count <= wanted) return every_index(count);
  RandomStream random({.seed = 0, .purpose = Purpose::sample});
  const double stretch = static_cast<double>(count) / static_cast<double>(wanted);
  std::vector<Index> numbers(wanted);
  for (Index place = 0; place < wanted; ++place) {
    const double position = (static_cast<double>(place) + random.uniform()) * stretch;
    numbers[place] = std::min(count - 1, static_cast<Index>(position));
  }
  return numbers;
}

}  // namespace

std::vector<Cell> sample_cells(const Shape& shape, Index wanted) {
  const Geometry logical(shape, Layout::c);
  const std::vector<Index> numbers = spread_sample(logical.cells(), wanted);
  std::vector<Cell> cells(numbers.size());
  std::ranges::transform(numbers, cells.begin(),
                         [&](Index number) { return logical.cell(number); });
  return cells;
}

std::vector<Cell> noise_cells(const Shape& shape, bool mirrored) {
  if (!mirrored) return sample_cells(shape, noise_sample_size);
  const int order = static_cast<int>(shape.size());
  const Multisets multisets(shape[0], order);
  const std::vector<Index> numbers = spread_sample(multisets.count(order), noise_sample_size);
  std::vector<Cell> cells(numbers.size());
  std::ranges::transform(numbers, cells.begin(),
                         [&](Index number) { return multisets.unrank(order, number); });
  return cells;
}

double median_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

double median_distance(std::vector<double> values, double from) {
  for (double& value : values) value = std::abs(value - from);
  return median_of(std::move(values));
}

double robust_deviation(std::vector<double> values) {
  constexpr double median_of_unit_magnitude = 0.6744897501960817;
  return median_distance(std::move(values), 0) / median_of_unit_magnitude;
}

bool has_gaussian_shape(std::span<const double> standard_values) {
  constexpr double kurtosis_within_four = 2.986;
  constexpr double errors_allowed = 3.5;
  std::array<double, 5> moments{};
  for (const double value : standard_values) {
    if (std::isnan(value) || std::abs(value) > 4) continue;
    double power = 1;
    for (double& moment : moments) moment += std::exchange(power, power * value);
  }
  const double count = moments[0];
  if (moments[2] == 0) return false;
  const double mean = moments[1] / count;
  const double variance = moments[2] / count;
  const double skewness = ((moments[3] / count) - (3 * mean * variance)) / std::pow(variance, 1.5);
  const double kurtosis = moments[4] / count / (variance * variance);
  return std::abs(skewness) < errors_allowed * std::sqrt(6 / count) &&
         std::abs(kurtosis - kurtosis_within_four) < errors_allowed * std::sqrt(22 / count);
}

}  // namespace planted
