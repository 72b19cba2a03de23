#pragma once

#include <CLI/App.hpp>
#include <functional>

#include "planted/team.hpp"

// Commands that share their work when mpirun or srun has started them.
namespace planted::cli {

CLI::Option* add_no_mpi(CLI::App& command, bool& alone);

/// Runs the job with its team, which is null if this process is alone. Ranks on one machine share
/// its cores. An error on any rank ends them all.
void run_in_team(bool alone, Control& control, const std::function<void(Team*)>& job);

[[nodiscard]] inline bool leads(const Team* team) { return team == nullptr || team->rank() == 0; }

}  // namespace planted::cli
