#include "core/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace planted::testing {
namespace {

TEST(Parallel, AnInnerLoopFinishesThoughItsNeighbourThrows) {
  using namespace std::chrono_literals;
  std::atomic<bool> started = false;
  std::atomic<int> done = 0;
  const auto task = [&](std::int64_t index) {
    if (index == 0) {
      for (int wait = 0; wait < 1000 && !started; ++wait) std::this_thread::sleep_for(1ms);
      throw std::runtime_error("cancelled");
    }
    started = true;
    std::this_thread::sleep_for(50ms);
    parallel_for(100, [&](std::int64_t /*inner*/) { ++done; });
  };
  EXPECT_THROW(with_threads(2, [&] { parallel_for(2, task); }), std::runtime_error);
  EXPECT_EQ(done, started ? 100 : 0);
}

}  // namespace
}  // namespace planted::testing
