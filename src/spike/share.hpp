#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/monitor.hpp"
#include "spike/piece_pool.hpp"

namespace planted {

/// One thread's way through the pieces of a depth-first search that it borrows.
class Share {
 public:
  Share(Trade trade, Monitor& monitor) : trade_(std::move(trade)), monitor_(&monitor) {}

  /// Calls descend(), which starts at the root, for piece after piece.
  void work(const std::function<void()>& descend);

  /// Calls visit(branch) for those of a node's branches [begin, end) that are in the piece, until
  /// the lease ends. A checkpoint stores these numbers.
  template <class Visit>
  void branch(Index begin, Index end, const Visit& visit) {
    const std::size_t depth = path_.size();
    if (depth <= piece_.path.size()) {
      const bool leads_there = depth < piece_.path.size();
      begin = std::max(begin, leads_there ? piece_.path[depth] : piece_.begin);
      end = std::min(end, leads_there ? piece_.path[depth] + 1 : piece_.end);
    }
    path_.push_back(begin);
    while (begin < end) {
      path_.back() = begin;
      visit(begin++);
      if (due_) break;
    }
    path_.pop_back();
    if (begin < end) receipt_.rest.push_back({path_, begin, end});
  }

  /// Whether all that lies below the present node is in the piece. Only then may it be pruned.
  [[nodiscard]] bool owns_node() const { return path_.size() > piece_.path.size(); }

  /// Records candidates as scored or ruled out.
  void cover(double candidates) { receipt_.covered += candidates; }

  /// Records work, in floats touched, and looks at the clock once there has been enough.
  bool keep_going(Index work);
  [[nodiscard]] bool stopped() const { return stopped_; }

 private:
  Trade trade_;
  Monitor* monitor_;
  SearchPiece piece_;
  Receipt receipt_;
  std::vector<Index> path_;
  double deadline_ = 0;
  Index work_ = 0;
  bool due_ = false;
  bool stopped_ = false;
};

/// Runs search(share) on every thread, and reports their progress through so many candidates.
void share_out(const Trade& trade, double log_candidates, Monitor& monitor,
               const std::function<void(Share&)>& search);

}  // namespace planted
