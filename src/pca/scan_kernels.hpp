#pragma once

#include "planted/tensor.hpp"

// The vector code of sparse PCA.
namespace planted {

/// The first place from `begin` at which |entry| * cap > level, or `end`.
Index next_above(const double* entries, const double* caps, double level, Index begin, Index end);

/// Raises each row's and each column's record to its largest magnitude in a column-major matrix.
void raise_to_magnitudes(const float* matrix, Index rows, Index columns, float* row_records,
                         float* column_records);

}  // namespace planted
