#pragma once

#include "core/monitor.hpp"
#include "tensor/multisets.hpp"

namespace planted {

/// Takes rows numbered by multisets r of order - 1 indices, where column j holds a part of the
/// coefficient of the monomial u^r u_j. A monomial has one such cell per distinct index. Adds its
/// parts, and writes the sum back to each cell, times the power of that cell's column.
///
/// Returns a bound on the magnitudes written. Entry is float or int16.
template <class Entry>
double merge_monomials(const Multisets& multisets, int order, Index side, Entry* rows,
                       Monitor& monitor);

}  // namespace planted
