#pragma once

#include <span>

#include "planted/tensor.hpp"

// The vector code of sparse PCA.
namespace planted {

/// |entry| * cap at one place of a row.
struct Summand {
  double value;
  Index place;
};

/// Finds a row's largest summands, in descending order, and returns their sum. It starts from any
/// distinct places, and is fastest if they are nearly right. The entries are put back as they were.
double sum_largest(std::span<double> entries, const double* caps, std::span<Summand> largest);

/// Sets the marks of the places whose summands are above the level.
void mark_above(std::span<const double> entries, const double* caps, double level, char* marks);

/// Raises each row's and each column's record to its largest magnitude in a column-major matrix.
void raise_to_magnitudes(const float* matrix, Index rows, Index columns, float* row_records,
                         float* column_records);

}  // namespace planted
