#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace planted {

/// How a job ended. A job that was cut short still returns its best answer so far.
enum class Status { done, time_limit, cancelled };

struct Progress {
  std::string_view stage;
  double seconds = 0;                  ///< Since the job began.
  double fraction = 0;                 ///< Of this stage, from 0 to 1.
  std::optional<double> seconds_left;  ///< In this stage, once its pace has been measured.
};

/// "beam search: 40%, 12 s left".
[[nodiscard]] std::string describe_progress(const Progress& progress);
/// "0.042 s", "12 minutes", "3.5 hours".
[[nodiscard]] std::string describe_duration(double seconds);

/// A shorter job is over before a reader needs its progress.
inline constexpr double seconds_before_progress = 1;

/// How a job runs. Only a time limit or a cancellation changes the answer.
struct Control {
  int threads = 0;  ///< Most threads to use; 0 means every core.
  double time_limit = std::numeric_limits<double>::infinity();  ///< Seconds.
  /// Called about 20 times a second, from any of the job's threads but never from two at once.
  /// Return false to cancel.
  std::function<bool(const Progress&)> on_progress = {};
};

/// OpenBLAS starts threads when it loads, which spin for a tenth of a second and slow a short job.
/// The library never uses them. A program that does not either can end them, first thing in main.
void stop_blas_threads();

/// Ends the library's idle threads, unless another thread has used it; the next job starts them
/// again. Call it before a fork, or the child's jobs run on one thread.
void stop_worker_threads();

}  // namespace planted
