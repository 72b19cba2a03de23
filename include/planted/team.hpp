#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "planted/recover.hpp"

// Work that outgrows one machine, or one sitting (docs/long-runs.md).
namespace planted {

struct RecoverInput;

/// Processes that make the same call, and share its work. Rank 0 leads, and alone has the result.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team(Team&&) = delete;
  Team& operator=(const Team&) = delete;
  Team& operator=(Team&&) = delete;
  virtual ~Team() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// How many of the processes are on this machine.
  [[nodiscard]] virtual int neighbours() const = 0;

  /// Sends the leader a question, and waits for its answer. From any thread.
  virtual std::string ask(const std::string& question) = 0;
  /// For the leader. Answers one question, if one is waiting. From one thread at a time.
  virtual bool answer(const std::function<std::string(const std::string&)>& reply) = 0;
  /// Ends every process, with this exit status.
  virtual void abort(int status) = 0;
};

/// Loads the MPI module, and starts MPI, which ends with the team. Once per process. Throws
/// InputError.
[[nodiscard]] std::unique_ptr<Team> join_mpi();

struct SharingOptions {
  Team* team = nullptr;
  /// The searches resume from this file if it exists, and are saved to it as they go.
  std::optional<std::filesystem::path> checkpoint = {};
  double checkpoint_seconds = 30;  ///< Between saves.
  /// Told of each save, from any thread, with the cause if it failed. Only the first save's
  /// failure ends the job.
  std::function<void(const std::optional<std::string>& failure)> on_save = {};
};

/// Brute force, with the result of `recover` alone. Only a team's leader gets it, and only the
/// leader's time limit counts. Throws InputError.
[[nodiscard]] std::optional<RecoverResult> recover_shared(const TensorView& tensor,
                                                          const RecoverOptions& options,
                                                          const SharingOptions& sharing);

/// The same for what read_recover_input() gives, which must be a dense array.
[[nodiscard]] std::optional<RecoverResult> recover_shared(const RecoverInput& input,
                                                          const RecoverOptions& options,
                                                          const SharingOptions& sharing);

}  // namespace planted
