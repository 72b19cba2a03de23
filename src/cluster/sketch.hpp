#pragma once

#include "cluster/sample.hpp"
#include "core/monitor.hpp"

// Narrow stand-ins for a wide sample, which are searched in its place.
namespace planted {

/// The chosen rows along their leading principal axes, in these units of the columns. Each is
/// placed by the other rows alone. A last column holds the logarithm of the length that this leaves
/// of it. There are more axes if more stand out, and fewer if the rows span too few.
Sample principal_sketch(const Sample& sample, std::span<const Index> rows, const Vector& units,
                        Index least_axes, Monitor& monitor);

/// The chosen rows in the columns of least kurtosis, where clusters show whatever their units.
Sample flattest_sketch(const Sample& sample, std::span<const Index> rows, Index columns);

}  // namespace planted
