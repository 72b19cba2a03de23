#pragma once

#include <chrono>
#include <concepts>
#include <string>
#include <string_view>

#include "planted/control.hpp"

namespace planted::cli {

inline constexpr int bad_input_status = 2;
inline constexpr int interrupted_status = 130;

/// Outside a job, as while reading or writing, there is no best so far to wait for.
void end_on_interrupt();

/// While it lives, a job's progress shows on a terminal, a long search is announced, and Ctrl-C
/// cancels the job. Another, two seconds later, ends the program.
class Watcher {
 public:
  Watcher(Control& control, bool quiet);
  Watcher(const Watcher&) = delete;
  Watcher(Watcher&&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  Watcher& operator=(Watcher&&) = delete;
  ~Watcher();

 private:
  void show(const Progress& progress);
  void clear_line();

  Control* control_;
  bool draws_;
  bool reported_ = false;
  bool drawn_ = false;
  bool announced_ = false;
};

/// The result of a job that reads this control, run under a Watcher.
template <class Job>
auto watched(Control& control, bool quiet, const Job& job) {
  const Watcher watcher(control, quiet);
  return job();
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

[[nodiscard]] bool interrupted();

/// Batch systems stop a job with SIGTERM, and leave it a moment to save its state.
void treat_termination_as_interrupt();

/// One line on standard error.
void print_notice(std::string_view message) noexcept;

/// With control characters replaced, so that a file name cannot drive the terminal.
std::string printable(std::string_view text);

/// A paragraph that may hold users' names.
void print_wrapped(const std::string& text);

/// "1 cluster", "2 clusters".
std::string counted(std::integral auto count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace planted::cli
