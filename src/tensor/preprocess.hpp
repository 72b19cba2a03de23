#pragma once

#include <optional>
#include <span>

#include "core/monitor.hpp"
#include "planted/tensor.hpp"

namespace planted {

/// A copy in doubles whose fibres along the `centred` modes have mean zero, and whose slices in the
/// `scaled` modes have mean square one, over the entries that are not NaN. A slice of zeros stays
/// so. Each step disturbs the others, so they take turns until they agree, and centring comes last.
/// Across a mode that is also scaled, the mean weights each slice by its precision, as a plain one
/// would spread the loud slices' noise over the quiet. Throws InputError at an infinite entry.
Tensor centre_and_scale(const TensorView& view, std::span<const Index> centred,
                        std::span<const Index> scaled, Monitor& monitor);

/// A copy in doubles with NaN on the diagonal, if this is a square matrix whose diagonal follows
/// another law than the rest, as in correlations or distances.
std::optional<Tensor> without_odd_diagonal(const TensorView& view, Monitor& monitor);

}  // namespace planted
