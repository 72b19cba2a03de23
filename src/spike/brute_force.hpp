#pragma once

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/conductor.hpp"
#include "spike/decomposer.hpp"

namespace planted {

/// Choo and d'Orsi's Algorithms 1 to 3 on the array as it stands, with zero for a missing entry.
/// Keeps the result up to date, in case the job is cancelled.
void brute_force(Decomposer& decomposer, Conductor& conductor, Monitor& monitor,
                 RecoverResult& result);

}  // namespace planted
