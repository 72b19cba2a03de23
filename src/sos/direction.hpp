#pragma once

#include "core/monitor.hpp"
#include "planted/polynomial.hpp"
#include "sdp/program.hpp"
#include "sos/setting.hpp"

namespace planted {

/// A norm is bounded through its entries' product with a unit vector. On an unbounded domain only
/// some directions give a bounded product, and rounding leaves them. This returns an exact one of
/// length at most 1, near the solver's, that squares can match.
std::vector<Rational> provable_direction(const Setting& setting, const Vector& direction,
                                         Monitor& monitor);

}  // namespace planted
