#include "spike/conductor.hpp"

#include "core/parallel.hpp"

namespace planted {

bool Conductor::conduct(const SearchJob& job) {
  PiecePool pool({}, thread_count());
  job.work(std::bind_front(&PiecePool::trade, &pool));
  return pool.backlog().pieces.empty();
}

}  // namespace planted
