#pragma once

#include "planted/tensor.hpp"

// The solver's inner loops that BLAS lacks, in vector code.
namespace planted {

inline constexpr Index panel_width = 4;

/// out = sqrt(2) times a packed symmetric matrix times the panel. Both have `side` rows of
/// panel_width entries.
void multiply_panel(const double* packed, Index side, const double* panel, double* out);

/// Columns of floats, each `length` long, stored one after another.
struct FloatColumns {
  const float* entries;
  Index length;
  Index count;
};

/// Writes each column's dot product with `first`, and then each one's with `second`.
void dot_columns(const FloatColumns& columns, const float* first, const float* second,
                 double* dots);

/// Writes the columns' sum with these weights.
void combine_columns(const FloatColumns& columns, const float* weights, float* out);

struct Tail {
  double sum;
  double count;
};

/// Of the values that are above the level.
Tail tail_above(const double* values, Index count, double level);

/// Adds c[0] s + c[1] s^2 + c[2] s^3 + c[3] s^4 to each sum, for s = min(1, (value - centre)^2).
void add_even_powers(const double* values, Index count, double centre, const double* c,
                     double* sums);

/// Lengths of FloatColumns are multiples of this.
inline constexpr Index column_padding = 64;

}  // namespace planted
