#include "core/monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/require.hpp"

namespace planted {
namespace {

constexpr double seconds_between_reports = 0.05;
constexpr double seconds_to_measure_pace = 0.2;

}  // namespace

Monitor::Monitor(Control control) : control_(std::move(control)), deadline_(control_.time_limit) {
  require(control_.threads >= 0, "threads is {}; it must be positive, or 0 for every core",
          control_.threads);
  require(control_.time_limit > 0, "the time limit is {}; it must be positive",
          control_.time_limit);
}

void Monitor::begin_stage(std::string_view name, double log_total) {
  stage_ = name;
  stage_start_ = seconds();
  log_total_ = log_total;
  work_done_ = 0;
}

void Monitor::share_time(int parts) {
  const double now = seconds();
  deadline_ = now + ((control_.time_limit - now) / parts);
}

bool Monitor::should_stop() {
  const double now = seconds();
  report_if_due(now);
  if (now >= deadline_) timed_out_ = true;
  return cancelled_ || now >= deadline_;
}

void Monitor::throw_if_cancelled() {
  report_if_due(seconds());
  if (cancelled_ && !finishing_) throw Cancelled();
}

Status Monitor::status() const {
  if (cancelled_) return Status::cancelled;
  return timed_out_ ? Status::time_limit : Status::done;
}

double Monitor::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Monitor::report_if_due(double now) {
  if (!control_.on_progress || now < next_report_ || cancelled_) return;
  const std::unique_lock lock(reporting_, std::try_to_lock);
  if (!lock) return;
  next_report_ = now + seconds_between_reports;

  const double done = work_done_;
  const double fraction = std::min(1.0, std::exp(std::log(done) - log_total_));
  Progress progress{.stage = stage_, .seconds = now, .fraction = fraction, .seconds_left = {}};
  const double spent = now - stage_start_;
  if (done > 0 && spent >= seconds_to_measure_pace) {
    progress.seconds_left = spent * (1 - fraction) / fraction;
  }
  if (!control_.on_progress(progress)) cancelled_ = true;
}

}  // namespace planted
