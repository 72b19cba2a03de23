#pragma once

#include "core/monitor.hpp"
#include "verify/overlap_checker.hpp"

namespace planted {

/// Multipliers for check_overlap(), from the least overlap over all feasible pseudoexpectations.
std::vector<double> prove_overlap(const OverlapQuestion& question, Monitor& monitor);

}  // namespace planted
