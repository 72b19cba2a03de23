#pragma once

#include <functional>

#include "core/monitor.hpp"
#include "core/parallel.hpp"

namespace planted {

/// As with_threads. Returns false if Cancelled unwound the job.
[[nodiscard]] inline bool run_cancellable(int threads, const std::function<void()>& job) {
  try {
    with_threads(threads, job);
  } catch (const Cancelled&) {
    return false;
  }
  return true;
}

}  // namespace planted
