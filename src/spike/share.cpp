#include "spike/share.hpp"

#include <atomic>
#include <cmath>
#include <thread>

#include "core/parallel.hpp"
#include "planted/recover.hpp"

namespace planted {

void Share::work(const std::function<void()>& descend) {
  std::optional<Receipt> done;
  while (true) {
    Deal deal = trade_(done, !stopped_);
    done.reset();
    if (deal.over || stopped_) return;
    if (!deal.lease) {
      std::this_thread::sleep_for(std::chrono::duration<double>(deal.seconds / 8));
      stopped_ = monitor_->should_stop();
      continue;
    }
    piece_ = std::move(deal.lease->piece);
    receipt_ = {.ticket = deal.lease->ticket};
    deadline_ = monitor_->seconds() + deal.seconds;
    due_ = false;
    branch(0, 1, [&](Index /*root*/) { descend(); });
    // A stop can fall inside a leaf, where no piece could say how far the work got.
    done = stopped_ ? Receipt{.ticket = receipt_.ticket, .rest = {piece_}} : std::move(receipt_);
  }
}

bool Share::keep_going(Index work) {
  constexpr Index work_between_polls = Index{1} << 19U;
  constexpr Index work_per_call = 256;
  work_ += work + work_per_call;
  if (work_ >= work_between_polls && !stopped_) {
    work_ = 0;
    stopped_ = monitor_->should_stop();
    due_ = stopped_ || monitor_->seconds() >= deadline_;
  }
  return !stopped_;
}

void share_out(const Trade& trade, double log_candidates, Monitor& monitor,
               const std::function<void(Share&)>& search) {
  std::atomic<double> covered = trade({}, false).covered;
  const double share_before = std::exp(std::log(covered) - log_candidates);
  monitor.begin_stage(exact_search_stage,
                      log_candidates + std::log(std::max(1 - share_before, 1e-12)));
  // A thread that throws never returns its piece, for which the others must not wait.
  std::atomic<bool> failed = false;
  const Trade watched = [&](const std::optional<Receipt>& receipt, bool borrows) {
    if (failed) return Deal{.over = true};
    Deal deal = trade(receipt, borrows);
    monitor.advance(deal.covered - covered.exchange(deal.covered));
    return deal;
  };
  parallel_for(thread_count(), [&](Index /*thread*/) {
    try {
      Share share(watched, monitor);
      search(share);
    } catch (...) {
      failed = true;
      throw;
    }
  });
}

}  // namespace planted
