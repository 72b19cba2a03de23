#include "core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "core/counting.hpp"
#include "planted/control.hpp"

namespace planted {

void with_threads(int threads, const std::function<void()>& job) {
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(threads == 0 ? cores : std::min(threads, cores)).execute(job);
}

void stop_worker_threads() {
  tbb::task_scheduler_handle scheduler{tbb::attach()};
  (void)tbb::finalize(scheduler, std::nothrow);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

int thread_slot() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  if (count == 1) {
    task(0);
    return;
  }
  // Otherwise an exception in an enclosing loop would make this one return with tasks left undone.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::int64_t{0}, count, task, own); });
}

void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task) {
  parallel_for(divide_up(count, grain), [&](std::int64_t piece) {
    task(piece * grain, std::min(count, (piece + 1) * grain));
  });
}

}  // namespace planted
