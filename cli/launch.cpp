#include "launch.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "terminal.hpp"

namespace planted::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

bool has_fellow_ranks() {
  std::string_view ranks = variable("OMPI_COMM_WORLD_SIZE");
  if (ranks.empty() && !variable("PMIX_RANK").empty()) ranks = variable("SLURM_STEP_NUM_TASKS");
  return !ranks.empty() && ranks != "1";
}

}  // namespace

CLI::Option* add_no_mpi(CLI::App& command, bool& alone) {
  return command.add_flag("--no-mpi", alone, "Under mpirun, work apart from the other ranks");
}

void run_in_team(bool alone, Control& control, const std::function<void(Team*)>& job) {
  if (alone || !has_fellow_ranks()) return job(nullptr);
  const std::unique_ptr<Team> team = join_mpi();
  if (control.threads == 0) {
    control.threads =
        std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / team->neighbours());
  }
  try {
    job(team.get());
  } catch (const std::exception& error) {
    // Most errors strike every rank, and the leader's message is then the only one.
    if (!leads(team.get())) std::this_thread::sleep_for(std::chrono::seconds(2));
    print_notice(leads(team.get()) ? error.what()
                                   : fmt::format("rank {}: {}", team->rank(), error.what()));
    (void)std::fflush(stdout);
    team->abort(bad_input_status);
  }
}

}  // namespace planted::cli
