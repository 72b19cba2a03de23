#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <string_view>

#include "planted/control.hpp"

namespace planted {

/// Unwinds stopped work that has no partial answer to give. Never leaves the library.
struct Cancelled : std::exception {};

/// One job's clock, progress and stop signal. Polling is cheap and safe from any thread.
class Monitor {
 public:
  explicit Monitor(Control control);

  /// Starts a stage of exp(log_total) units of work. Not while other threads poll.
  void begin_stage(std::string_view name, double log_total = 0);
  void advance(double work) { work_done_ += work; }

  /// Until the next call, time is up after one of `parts` equal shares of what remains.
  void share_time(int parts);

  /// True once the job is cancelled or its time is up, which the status then records.
  [[nodiscard]] bool should_stop();
  /// For work that any answer needs, which a time limit therefore does not stop.
  void throw_if_cancelled();
  /// From now on throw_if_cancelled does not throw, so that what has been found can be reported.
  void finish_regardless() { finishing_ = true; }

  [[nodiscard]] bool cancelled() const { return cancelled_; }
  [[nodiscard]] Status status() const;
  [[nodiscard]] double seconds() const;

 private:
  void report_if_due(double now);

  Control control_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double deadline_;
  std::string_view stage_;
  double stage_start_ = 0;
  double log_total_ = 0;
  std::atomic<double> work_done_ = 0;
  std::atomic<double> next_report_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> finishing_ = false;
  std::atomic<bool> timed_out_ = false;
  std::mutex reporting_;
};

}  // namespace planted
