#pragma once

#include <optional>
#include <vector>

#include "core/monitor.hpp"
#include "tensor/dependence.hpp"
#include "tensor/residual.hpp"
#include "tensor/slice_scales.hpp"
#include "tensor/standard.hpp"
#include "tensor/symmetry.hpp"

namespace planted {

/// What an array's entries look like, taken as noise.
struct NoiseModel {
  Standard standard;
  double centre_error = 0;  ///< Standard error. A centre within a few of them of zero is zero.
  bool tied =
      false;  ///< About half the entries or more are equal, so the unit is their root mean square.
  double tie = 0;  ///< That entry.
  bool gaussian_bulk = true;
  bool outliers = false;  ///< Some entries are further out than a Gaussian's would be.
  Dependence dependence = {};
  Index known = 0;         ///< Entries that are not NaN.
  double count = 0;        ///< Of those, outside any slice without noise.
  double mean_square = 1;  ///< Of their standard values.
  double largest = 0;      ///< Magnitude of an entry.
  /// The root of the entries' sum of squares, if a survey happened to give it.
  std::optional<double> length = {};

  /// Nothing speaks against one Gaussian law.
  [[nodiscard]] bool plain() const {
    return gaussian_bulk && !outliers && !tied && !standard.whitens();
  }
  /// A symmetric array's gains would break its ties, unless these lie at the centre.
  [[nodiscard]] Standard for_ranks() const {
    Standard shifted = standard;
    if (tied) shifted.centre = tie;
    return shifted;
  }
  /// The standard value that so many Gaussian entries seldom pass.
  [[nodiscard]] double reach() const { return reach_of(count); }
  static double reach_of(double entries);
};

/// Judges the noise in an array, and in whatever is later left of it.
class NoiseJudge {
 public:
  /// With a sigma, the noise is declared Gaussian about zero, and only counted.
  NoiseJudge(const Residual& array, std::optional<double> sigma, Monitor& monitor);

  /// Throws InputError at an infinite entry.
  [[nodiscard]] NoiseModel operator()(const Residual& residual) const;

  [[nodiscard]] const Symmetry& symmetry() const { return symmetry_; }
  [[nodiscard]] bool declared() const { return sigma_.has_value(); }
  /// Whether a test may take this noise as Gaussian. Few entries cannot show that their tail is.
  [[nodiscard]] bool gaussian(const NoiseModel& noise) const {
    constexpr double least_draws = 400;
    return declared() || (noise.plain() && noise.count >= least_draws * symmetry_.copies);
  }

 private:
  [[nodiscard]] std::vector<double> standard_values(std::vector<double> entries,
                                                    const Standard& standard) const;
  void set_unit(const std::vector<double>& entries, Standard& standard) const;
  [[nodiscard]] NoiseModel first_guess(std::vector<double> entries, Standard standard) const;
  /// Leaves out constant slices, if they account for the ties and the rest is no single spike.
  void set_padding_aside(const Residual& residual, const std::vector<double>& entries,
                         NoiseModel& noise) const;
  /// Surveys under the model and adjusts it. True if it then needs another survey.
  bool improve(const Residual& residual, const std::vector<double>& entries, SliceEvener& evener,
               NoiseModel& noise) const;

  Monitor* monitor_;
  std::optional<double> sigma_;
  Symmetry symmetry_;
  std::vector<Cell> cells_;
};

}  // namespace planted
