// Stands in for core/buffer.cpp and core/parallel.cpp: one thread, little memory, and arrays on the
// heap, where the sanitizer can see their ends.
#include <cstdlib>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"

namespace planted {

double installed_memory() { return 32e6; }

std::shared_ptr<void> allocate_pages(std::size_t bytes) {
  require(bytes > 0 && static_cast<double>(bytes) <= installed_memory(), "no room");
  return {std::calloc(bytes, 1), std::free};
}

void with_threads(int /*threads*/, const std::function<void()>& job) { job(); }
int thread_count() { return 1; }
int thread_slot() { return 0; }

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  for (std::int64_t index = 0; index < count; ++index) task(index);
}

void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task) {
  for (std::int64_t begin = 0; begin < count; begin += grain)
    task(begin, std::min(count, begin + grain));
}

}  // namespace planted
