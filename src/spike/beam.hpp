#pragma once

#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "spike/beam_plan.hpp"
#include "spike/problem.hpp"
#include "tensor/table.hpp"

namespace planted {

/// Grows sparse sign vectors one index at a time, keeping the best at every size, and returns the
/// best few of each size, largest first. When the monitor stops it, it returns those it has
/// reached.
std::vector<std::vector<Factor>> grow_beam(const Table& table, const SpikeProblem& problem,
                                           std::span<const BeamStep> steps, Monitor& monitor);

}  // namespace planted
