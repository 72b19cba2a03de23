#pragma once

#include "core/monitor.hpp"
#include "tensor/multisets.hpp"
#include "tensor/residual.hpp"
#include "tensor/split.hpp"

namespace planted {

/// Fills the zeroed rows of a SymmetricTable from scale * residual, and returns their largest
/// magnitude. Entry is float, with the split's noise added if there is one, or int16.
template <class Entry>
double symmetrise(const Residual& residual, const Multisets& multisets, double scale,
                  const Split* split, Entry* rows, Monitor& monitor);

}  // namespace planted
