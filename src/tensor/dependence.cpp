#include "tensor/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace planted {
namespace {

constexpr Index rectangles = 2048;

/// Four cells each: two slices of one mode, at two places in the other modes.
std::vector<Cell> draw_corners(const Shape& shape, std::span<const int> modes) {
  RandomStream random({.seed = 0, .purpose = Purpose::sample, .task = 1});
  std::vector<Cell> corners;
  corners.reserve(4 * rectangles);
  for (Index number = 0; number < rectangles; ++number) {
    Cell first{};
    Cell second{};
    for (const int mode : modes) {
      first[mode] = random.below(shape[mode]);
      second[mode] = (first[mode] + 1 + random.below(shape[mode] - 1)) % shape[mode];
    }
    const int across = modes[number % std::ssize(modes)];
    corners.insert(corners.end(), {first, second});
    std::swap(first[across], second[across]);
    corners.insert(corners.end(), {second, first});
  }
  return corners;
}

}  // namespace

// The mean product of a rectangle's corners is the sum of the squared shares of variance that the
// unfolding's singular vectors have beyond noise.
Dependence measure_dependence(const Residual& residual, const Standard& standard) {
  constexpr double least_mean_product = 0.05;
  const Shape& shape = residual.geometry().shape();
  std::vector<int> modes;
  for (int mode = 0; mode < residual.order(); ++mode) {
    if (shape[mode] > 1) modes.push_back(mode);
  }
  if (modes.size() < 2) return {};

  const std::vector<Cell> corners = draw_corners(shape, modes);
  std::vector<double> values = residual.at(corners);
  double known = 0;
  double sum = 0;
  for (auto cell = corners.begin(); double& value : values) {
    value = std::clamp(standard.at(*cell++, value), -2.0, 2.0);
    known += std::isnan(value) ? 0 : 1;
    sum += std::isnan(value) ? 0 : value;
  }
  for (double& value : values) value = std::isnan(value) ? 0 : value - (sum / known);
  const double variance =
      std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / (known + 1);
  if (variance < 1e-12) return {};

  double products = 0;
  double squared_products = 0;
  double in_slice = 0;
  for (auto corner = values.begin(); corner != values.end(); corner += 4) {
    const double product = corner[0] * corner[1] * corner[2] * corner[3] / (variance * variance);
    products += product;
    squared_products += product * product;
    in_slice += (corner[0] * corner[2]) + (corner[1] * corner[3]);
  }
  const double share_known = known / static_cast<double>(values.size());
  const double pairs = 2 * rectangles * share_known * share_known;
  return {.widespread = products > least_mean_product * rectangles * std::pow(share_known, 4) &&
                        products > 4 * std::sqrt(squared_products),
          .slice_share = in_slice / pairs / variance * static_cast<double>(modes.size())};
}

}  // namespace planted
