#pragma once

#include <span>

#include "planted/spike.hpp"
#include "planted/tensor.hpp"

// Truncating a vector to a sparse factor.
namespace planted {

/// The `count` entries of largest magnitude; the lowest indices on a tie.
Factor largest_entries(std::span<const double> entries, Index count);
/// The same for entries that stand at the given ascending indices.
Factor largest_entries(std::span<const double> entries, std::span<const Index> indices,
                       Index count);

/// For a non-negative factor, the highest entries instead.
Factor best_entries(std::span<const double> entries, Index count, bool nonnegative);

}  // namespace planted
