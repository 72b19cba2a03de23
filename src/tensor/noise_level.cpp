#include "tensor/noise_level.hpp"

#include <algorithm>
#include <array>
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

/// Keeps the values in [low, high] at the front, and returns their number and that of those below.
/// It has no branch to mispredict, which is where selecting among many values spends its time.
std::pair<Index, Index> keep_between(std::span<double> values, double low, double high) {
  Index kept = 0;
  Index below = 0;
  for (double& value : values) {
    const double seen = std::exchange(value, values[kept]);
    values[kept] = seen;
    below += static_cast<Index>(seen < low);
    kept += static_cast<Index>(seen <= high) - static_cast<Index>(seen < low);
  }
  return {kept, below};
}

/// As Floyd and Rivest do, first narrows the values to a bracket that a sample suggests.
double value_of_rank(std::span<double> values, Index rank) {
  constexpr Index sample_size = 256;
  constexpr Index margin = 24;  // Three standard deviations of a rank in the sample.
  const Index count = std::ssize(values);
  if (count >= 4 * sample_size) {
    std::array<double, sample_size> sample{};
    for (Index at = 0; at < sample_size; ++at)
      sample[at] = values[(at * count / sample_size) + (at % 4)];
    std::ranges::sort(sample);
    const Index place = std::clamp(rank * sample_size / count, margin, sample_size - 1 - margin);
    const auto [kept, below] = keep_between(values, sample[place - margin], sample[place + margin]);
    if (rank >= below && rank < below + kept && kept < count / 2)
      return value_of_rank(values.first(kept), rank - below);
  }
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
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
  return value_of_rank(values, std::ssize(values) / 2);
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
