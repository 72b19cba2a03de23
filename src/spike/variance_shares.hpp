#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "spike/workspace.hpp"

namespace planted {

/// The root of the known entries' sum of squares about a centre. None exceeds `largest`.
double length_about(const Residual& array, double centre, double largest, Monitor& monitor);

/// What each spike explains of the known entries less the offset, beyond those before it, as a
/// share of `length` squared.
std::vector<double> variance_shares(const Residual& array, const Decomposition& fit, double length);

}  // namespace planted
