#pragma once

#include <span>
#include <vector>

#include "tensor/geometry.hpp"

// Robust statistics of a sample of an array's entries. All skip NaN.
namespace planted {

/// Every cell of a small array, and a fixed random sample of a large one.
std::vector<Cell> sample_cells(const Shape& shape, Index wanted);

/// The cells from which the noise is judged. Those of a symmetric array have ascending indices.
std::vector<Cell> noise_cells(const Shape& shape, bool mirrored);

/// 0 if there is no value.
double median_of(std::vector<double> values);
double median_distance(std::vector<double> values, double from);

/// The standard deviation about zero, were the values Gaussian. 0 if most are zero.
double robust_deviation(std::vector<double> values);

/// Whether the values within four of zero have a Gaussian's skewness and kurtosis, as far as so
/// many can tell.
bool has_gaussian_shape(std::span<const double> standard_values);

}  // namespace planted
