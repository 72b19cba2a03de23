#pragma once

#include <functional>

#include "planted/team.hpp"

namespace planted::testing {

/// Runs the job once for each rank of a team whose members are threads. It must not throw.
void in_thread_team(int size, const std::function<void(Team&)>& job);

}  // namespace planted::testing
