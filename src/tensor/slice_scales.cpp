#include "tensor/slice_scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "tensor/noise_level.hpp"

namespace planted {
namespace {

/// By how much to widen each slice. A difference is believed as far as it exceeds chance, either
/// on its own or together with the others.
std::optional<std::vector<double>> slice_ratios(std::span<const SliceSums> slices, double mean,
                                                double variance, bool suspected) {
  constexpr double negligible_spread = 0.025;
  constexpr double negligible_ratio = 0.08;
  const auto surprise = [&](const SliceSums& slice) {
    return std::pow(slice.widths - (mean * slice.count), 2) / (variance * slice.count);
  };
  const double lone_reach = 2 * std::log(2000 * static_cast<double>(slices.size()));
  double freedom = -1;
  double total = 0;
  double entries = 0;
  bool lone = false;
  for (const SliceSums& slice : slices) {
    if (slice.count == 0) continue;
    ++freedom;
    entries += slice.count;
    total += surprise(slice);
    lone |= surprise(slice) > lone_reach &&
            std::abs((slice.widths / slice.count / mean) - 1) > negligible_ratio;
  }
  const bool together =
      total > freedom + (suspected ? std::sqrt(2 * freedom) : (4 * std::sqrt(2 * freedom)) + 6) &&
      std::sqrt((total - freedom) * variance / entries) > negligible_spread * mean;
  if (!lone && !together) return {};

  std::vector<double> ratios(slices.size(), 1);
  for (std::size_t index = 0; index < slices.size(); ++index) {
    const SliceSums& slice = slices[index];
    if (slice.count == 0 || surprise(slice) == 0) continue;
    const double doubt = std::min(together ? freedom / total : 1, lone_reach / 2 / surprise(slice));
    ratios[index] = doubt + ((1 - doubt) * slice.widths / slice.count / mean);
  }
  return ratios;
}

/// Leaves the median gain at 1. A slice far quieter than that holds no noise worth the name, and
/// would only crowd the middle ranks.
void widen(std::vector<double>& gains, std::span<const double> ratios) {
  constexpr double largest_gain = 100;
  for (std::size_t index = 0; index < gains.size(); ++index) {
    gains[index] /= std::max(ratios[index], 1e-3);
  }
  const double usual = median_of(gains);
  for (double& gain : gains) {
    gain = gain / usual > largest_gain ? std::numeric_limits<double>::quiet_NaN() : gain / usual;
  }
}

}  // namespace

bool even_out_slices(const Survey& surveyed, const Symmetry& symmetry, Standard& standard) {
  const double mean = surveyed.widths / surveyed.count;
  const double repeats = symmetry.copies / (symmetry.full ? standard.order : 1);
  const double variance = repeats * ((surveyed.squared_widths / surveyed.count) - (mean * mean));
  if (std::isnan(variance) || variance < 1e-6) return false;
  // Once one mode's slices are known to differ, less evidence is asked of the rest.
  const bool suspected = standard.whitens();
  bool changed = false;
  for (int mode = 0; mode < (symmetry.full ? 1 : standard.order); ++mode) {
    const auto ratios = slice_ratios(surveyed.slices[mode], mean, variance, suspected);
    if (!ratios) continue;
    if (!standard.whitens()) {
      for (const auto& slices : surveyed.slices)
        standard.slice_gains.emplace_back(slices.size(), 1);
    }
    widen(standard.slice_gains[mode], *ratios);
    changed = true;
  }
  if (changed && symmetry.full) std::ranges::fill(standard.slice_gains, standard.slice_gains[0]);
  return changed;
}

}  // namespace planted
