#pragma once

#include "tensor/entry_kernels.hpp"

// The vector code behind Standard and Survey. Float arrays have vector_padding spare entries.
namespace planted {

inline constexpr float largest_standard_value = 1e17F;

struct Affine {
  double centre;
  double gain;
  const double* column_gains;  ///< Null for ones.
};

/// out = (entry - centre) * gain * column gain. NaN stays NaN.
void standardise(Run entries, const Affine& map, float* out);

/// Over the entries that are not NaN.
struct PlainSums {
  double count = 0;
  double largest = 0;  ///< Magnitude of an entry.
  double squares = 0;  ///< Of (entry - centre) * gain.

  void add(const PlainSums& other);
};

/// For a few thousand entries at most, since it sums in their own precision. Ignores column gains.
PlainSums sum_plain(Run entries, const Affine& map);

/// Where standard values are cut off.
struct Cutoffs {
  static constexpr float width = 2.5;  ///< When judging a slice's scale.
  float location;                      ///< When judging the centre.
  float reach;                         ///< Values beyond are counted.
};

/// Over the standard values that are not NaN. A width is a magnitude, cut off.
struct StandardSums {
  double count = 0;
  double widths = 0;
  double squared_widths = 0;
  double locations = 0;
  double squares = 0;
  double beyond = 0;

  void add(const StandardSums& other);
};

/// Also adds each value's count and width to its column's. Overwrites the values' padding.
StandardSums sum_standard(float* values, Index count, const Cutoffs& cutoffs, float* column_counts,
                          float* column_widths);

}  // namespace planted
