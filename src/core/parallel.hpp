#pragma once

#include <cstdint>
#include <functional>

// The only gateway to threads. Callers cut work into pieces that do not depend on the thread
// count and combine the results in order, so that every thread count gives the same answer.
namespace planted {

/// Runs a job whose parallel loops use at most `threads` threads, or every core for 0.
void with_threads(int threads, const std::function<void()>& job);

/// The most threads that a parallel loop started here can use.
int thread_count();

/// The calling thread's place among them, from 0, for indexing scratch space.
int thread_slot();

/// Runs task(0), ..., task(count - 1). A waiting thread takes no task from an enclosing loop.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

/// Runs task(begin, end) on consecutive pieces of [0, count), each `grain` long but the last.
void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task);

}  // namespace planted
