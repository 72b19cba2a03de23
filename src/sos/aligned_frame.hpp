#pragma once

#include <cstdint>

#include "sos/frame.hpp"

namespace planted {

/// A frame whose axes are rational directions in which the objective's leading form is zero. The
/// Newton polytope then shows which squares cannot occur. Nothing if there are none to gain.
std::optional<Frame> aligned_frame(const Problem& problem, std::uint64_t seed);

}  // namespace planted
