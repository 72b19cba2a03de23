#include "tensor/noise_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/distributions.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/slice_scales.hpp"
#include "tensor/survey.hpp"

namespace planted {
namespace {

/// A centre within so many standard errors of zero is taken to be zero.
constexpr double centre_errors = 4;

double usual_gain(const Standard& standard) {
  double gain = standard.usual_mirror_gain();
  for (const std::vector<double>& gains : standard.slice_gains) {
    double sum = 0;
    double count = 0;
    for (const double slice : gains) {
      sum += std::isnan(slice) ? 0 : slice;
      count += std::isnan(slice) ? 0 : 1;
    }
    gain *= sum / count;
  }
  return gain;
}

/// Nothing if the squares, which are in this unit, may have overflowed or underflowed.
std::optional<double> length_from(double squares, double largest, double unit) {
  if (std::abs(std::log10(largest / unit)) >= 12) return {};
  return unit * std::sqrt(squares);
}

}  // namespace

double NoiseModel::reach_of(double entries) {
  constexpr double chance = 0.02;
  return normal_deviate(std::log(chance / 2 / std::max(1.0, entries)));
}

NoiseJudge::NoiseJudge(const Residual& array, std::optional<double> sigma, Monitor& monitor)
    : monitor_(&monitor), sigma_(sigma), symmetry_(find_symmetry(array, monitor)) {
  if (!sigma) cells_ = noise_cells(array.geometry().shape(), symmetry_.full);
}

std::vector<double> NoiseJudge::standard_values(std::vector<double> entries,
                                                const Standard& standard) const {
  const bool gains = standard.mirrored || standard.whitens();
  for (std::size_t at = 0; at < entries.size(); ++at) {
    entries[at] = gains ? standard.at(cells_[at], entries[at])
                        : (entries[at] - standard.centre) / standard.unit;
  }
  return entries;
}

void NoiseJudge::set_unit(const std::vector<double>& entries, Standard& standard) const {
  const double deviation = standard.unit * robust_deviation(standard_values(entries, standard));
  if (deviation > 1e-300) standard.unit = deviation;
}

NoiseModel NoiseJudge::first_guess(std::vector<double> entries, Standard standard) const {
  // With more ties, the median distance says little about the rest.
  constexpr double most_ties = 0.42;
  for (std::size_t at = 0; at < entries.size() && standard.whitens(); ++at) {
    entries[at] *= standard.slice_gain(cells_[at]);
  }
  standard.centre = median_of(entries);
  standard.unit = 1;
  const double deviation = robust_deviation(standard_values(entries, standard));
  const auto known =
      std::ranges::count_if(entries, [](double entry) { return !std::isnan(entry); });
  const auto ties = std::ranges::count(entries, standard.centre);
  const bool tied = deviation <= 1e-300 || (ties > 2 && static_cast<double>(ties) >
                                                            most_ties * static_cast<double>(known));
  if (tied) {
    // Cutting off at some widths of this unit spares the usual non-zeros, and stops a wild one.
    constexpr double usual_distances = 20;
    std::erase(entries, standard.centre);
    standard.unit =
        usual_distances * median_distance(entries, standard.centre) * standard.usual_mirror_gain();
    return {.standard = standard, .tied = true, .tie = standard.centre};
  }
  standard.unit = deviation;
  // Most arrays need no centre, and then one survey serves every purpose.
  const double error = 1.25 * deviation / usual_gain(standard) / std::sqrt(entries.size());
  if (std::abs(standard.centre) < centre_errors * error) standard.centre = 0;
  return {.standard = standard};
}

void NoiseJudge::set_padding_aside(const Residual& residual, const std::vector<double>& entries,
                                   NoiseModel& noise) const {
  constexpr double least_share = 0.1;
  if (std::ranges::count(entries, noise.tie) >
      std::lround((1 - least_share) * static_cast<double>(entries.size())))
    return;
  Standard about_tie = noise.standard;
  about_tie.unit = 1e-290;
  const Survey surveyed = survey(residual, about_tie, {}, *monitor_);
  if (!silence_constant_slices(surveyed, about_tie)) return;
  NoiseModel rest = first_guess(entries, about_tie);
  if (rest.tied || measure_dependence(residual, rest.standard).widespread) return;
  rest.known = std::llround(surveyed.count);
  noise = rest;
}

bool NoiseJudge::improve(const Residual& residual, const std::vector<double>& entries,
                         SliceEvener& evener, NoiseModel& noise) const {
  // So far out, cutting off hardly biases the mean of skewed noise, yet gives any noise one.
  constexpr float furthest_location = 20;
  Standard& standard = noise.standard;
  const bool has_unit = standard.unit > 1e-300;
  if (!has_unit) standard.unit = 1e-300;
  const Cutoffs cutoffs{.location = noise.tied ? Cutoffs::width : furthest_location,
                        .reach = static_cast<float>(NoiseModel::reach_of(
                            static_cast<double>(residual.geometry().cells()) / symmetry_.copies))};
  const Survey surveyed = survey(residual, standard, cutoffs, *monitor_);
  noise.count = surveyed.count;
  if (!standard.whitens()) noise.known = std::llround(surveyed.count);
  noise.largest = surveyed.largest;
  if (standard.centre == 0 && !standard.whitens() && !standard.mirrored) {
    noise.length = length_from(surveyed.squares, surveyed.largest, standard.unit);
  }
  if (surveyed.count == 0) return false;
  noise.mean_square = (noise.tied ? surveyed.squared_widths : surveyed.squares) / surveyed.count;
  noise.outliers = surveyed.beyond > 0;
  if (!has_unit && surveyed.largest > 1e-300) {
    standard.unit = surveyed.largest * standard.usual_mirror_gain();
    return true;
  }

  const double mean = surveyed.locations / surveyed.count;
  const double entry_unit = standard.unit / usual_gain(standard);
  const double spread = std::sqrt(std::max(0.0, noise.mean_square - (mean * mean)));
  noise.centre_error = entry_unit * std::min(spread, furthest_location / 4.0) *
                       std::sqrt(symmetry_.copies / surveyed.count);
  double centre = standard.centre + (entry_unit * mean);
  if (std::abs(centre) < centre_errors * noise.centre_error) centre = 0;
  const double moved = std::abs(centre - std::exchange(standard.centre, centre)) / entry_unit;
  if (noise.tied) {
    standard.unit = std::max(1e-300, standard.unit * std::max(spread, 1e-15));
    noise.mean_square = 1;
    return false;
  }
  const bool evened = !noise.dependence.widespread && evener.adjust(surveyed, standard);
  if (!evened && moved < 0.05) return false;
  set_unit(entries, standard);
  return true;
}

NoiseModel NoiseJudge::operator()(const Residual& residual) const {
  constexpr int most_surveys = 16;
  const Standard plain{.order = residual.order(), .unit = 1, .mirrored = symmetry_.full};
  if (sigma_) {
    NoiseModel noise{.standard = plain};
    noise.standard.unit = std::max(*sigma_, 1e-300);
    const PlainSums sums = plain_survey(residual, 0, noise.standard.unit, *monitor_);
    noise.count = sums.count;
    noise.known = std::llround(sums.count);
    noise.largest = sums.largest;
    noise.length = length_from(sums.squares, sums.largest, noise.standard.unit);
    return noise;
  }
  SliceEvener evener(symmetry_);
  const std::vector<double> entries = residual.at(cells_);
  NoiseModel noise = first_guess(entries, plain);
  if (noise.tied) set_padding_aside(residual, entries, noise);
  if (!noise.tied) noise.dependence = measure_dependence(residual, noise.standard);
  int surveys = 1;
  while (improve(residual, entries, evener, noise) && surveys < most_surveys) ++surveys;
  if (noise.tied) noise.dependence = measure_dependence(residual, noise.standard);
  noise.gaussian_bulk = has_gaussian_shape(standard_values(entries, noise.standard));
  return noise;
}

}  // namespace planted
