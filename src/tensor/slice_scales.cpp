#include "tensor/slice_scales.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensor/noise_level.hpp"

namespace planted {
namespace {

/// The widths of one mode's slices, against the mean and variance of an entry's.
class SliceWidths {
 public:
  SliceWidths(std::span<const SliceSums> slices, double mean, double variance)
      : slices_(slices),
        mean_(mean),
        variance_(variance),
        lone_reach_(2 * std::log(2000 * static_cast<double>(slices.size()))) {
    for (const SliceSums& slice : slices) {
      if (slice.count == 0) continue;
      ++freedom_;
      entries_ += slice.count;
      total_ += surprise(slice);
    }
  }

  /// Whether they differ as a whole, by so many standard errors and by enough to matter.
  [[nodiscard]] bool spread(double errors) const {
    constexpr double negligible = 0.025;
    return total_ > freedom_ + (errors * (std::sqrt(2 * freedom_) + 1.5)) &&
           std::sqrt((total_ - freedom_) * variance_ / entries_) > negligible * mean_;
  }

  /// Whether any is off by enough to matter, and if `surely`, by more than chance.
  [[nodiscard]] bool any_off(bool surely) const {
    constexpr double negligible = 0.08;
    return std::ranges::any_of(slices_, [&](const SliceSums& slice) {
      return std::abs(ratio(slice) - 1) > negligible && (!surely || surprise(slice) > lone_reach_);
    });
  }

  /// By how much to widen each. If `doubting`, a difference is believed only as far as it exceeds
  /// chance, either on its own or together with the others.
  [[nodiscard]] std::vector<double> ratios(bool doubting) const {
    std::vector<double> ratios(slices_.size());
    std::ranges::transform(slices_, ratios.begin(), [&](const SliceSums& slice) {
      if (!doubting || ratio(slice) == 1) return ratio(slice);
      const double doubt = std::min({1.0, freedom_ / total_, lone_reach_ / 2 / surprise(slice)});
      return doubt + ((1 - doubt) * ratio(slice));
    });
    return ratios;
  }

 private:
  [[nodiscard]] double surprise(const SliceSums& slice) const {
    return std::pow(slice.widths - (mean_ * slice.count), 2) / (variance_ * slice.count);
  }

  /// A slice whose entries are nearly all cut off may be any amount wider.
  [[nodiscard]] double ratio(const SliceSums& slice) const {
    constexpr double leap = 12;
    if (slice.count == 0) return 1;
    const double width = slice.widths / slice.count;
    return width > 0.97 * Cutoffs::width && slice.count > 8 ? leap : width / mean_;
  }

  std::span<const SliceSums> slices_;
  double mean_;
  double variance_;
  double lone_reach_;
  double freedom_ = -1;
  double entries_ = 0;
  double total_ = 0;
};

void give_gains(const Survey& surveyed, Standard& standard) {
  if (standard.whitens()) return;
  for (const auto& slices : surveyed.slices) standard.slice_gains.emplace_back(slices.size(), 1);
}

/// Leaves the median gain at 1. A slice far quieter than that holds no noise worth the name, and
/// would only crowd the middle ranks.
void widen(std::vector<double>& gains, std::span<const double> ratios) {
  constexpr double largest_gain = 1e5;
  for (std::size_t index = 0; index < gains.size(); ++index) {
    gains[index] /= std::max(ratios[index], 1e-3);
  }
  const double usual = median_of(gains);
  for (double& gain : gains) {
    gain = gain / usual > largest_gain ? std::numeric_limits<double>::quiet_NaN() : gain / usual;
  }
}

}  // namespace

// Believing every difference leaves no slice louder than another, which keeps the level. But it
// adds noise, so it is kept for the modes that clearly need it.
bool SliceEvener::adjust(const Survey& surveyed, Standard& standard) {
  const double mean = surveyed.widths / surveyed.count;
  const double repeats = symmetry_.copies / (symmetry_.full ? standard.order : 1);
  const double variance = repeats * ((surveyed.squared_widths / surveyed.count) - (mean * mean));
  if (std::isnan(variance) || variance < 1e-6) return false;
  const bool suspected = uneven_.any();
  bool changed = false;
  for (int mode = 0; mode < (symmetry_.full ? 1 : standard.order); ++mode) {
    const SliceWidths widths(surveyed.slices[mode], mean, variance);
    const bool unsettled = uneven_[mode] && widths.any_off(false);
    if (!unsettled && !widths.spread(suspected ? 1 : 4) && !widths.any_off(true)) continue;
    if (widths.spread(4)) uneven_.set(mode);
    give_gains(surveyed, standard);
    widen(standard.slice_gains[mode], widths.ratios(!uneven_[mode]));
    changed = true;
  }
  if (changed && symmetry_.full) std::ranges::fill(standard.slice_gains, standard.slice_gains[0]);
  return changed;
}

bool silence_constant_slices(const Survey& surveyed, Standard& standard) {
  for (std::size_t mode = 0; mode < surveyed.slices.size(); ++mode) {
    for (std::size_t index = 0; index < surveyed.slices[mode].size(); ++index) {
      const SliceSums& slice = surveyed.slices[mode][index];
      if (slice.count < 2 || slice.widths > 0) continue;
      give_gains(surveyed, standard);
      standard.slice_gains[mode][index] = std::numeric_limits<double>::quiet_NaN();
    }
  }
  return standard.whitens();
}

}  // namespace planted
