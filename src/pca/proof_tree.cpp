#include "pca/proof_tree.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

#include "core/parallel.hpp"
#include "core/rows.hpp"

namespace planted {

/// One task's part of a round. Tasks hear nothing of each other until it ends, so that the result
/// does not depend on the threads.
struct ProofTree::Dive {
  std::vector<SupportNode> open;
  /// A node with nothing fixed, if the dive ended by splitting it. It lay below any other, so
  /// only its children are open.
  std::optional<SupportNode> root;
  std::optional<std::vector<Index>> excess;
  Index work = 0;
  bool cut_short = false;
};

ProofTree::ProofTree(const CovarianceMatrix& covariance, SupportSearch& search, Monitor& monitor)
    : covariance_(&covariance),
      search_(&search),
      monitor_(&monitor),
      open_{{{}, indices_between(0, covariance.size())}} {}

void ProofTree::run(Dive& dive, Index limit) const {
  constexpr Index work_per_round = 1 << 19;
  WorkMeter meter{.limit = limit, .monitor = monitor_};
  try {
    while (!dive.open.empty() && !dive.root && meter.spent < work_per_round) {
      auto [excess, children] =
          branch(*covariance_, search_->k(), dive.open.back(), threshold_, meter);
      dive.excess = std::move(excess);
      if (dive.excess) break;
      if (dive.open.back().fixed().empty()) dive.root = std::move(dive.open.back());
      dive.open.pop_back();
      std::ranges::move(children | std::views::reverse, std::back_inserter(dive.open));
    }
  } catch (const Cancelled&) {
    dive.cut_short = true;
  }
  dive.work = meter.spent;
}

void ProofTree::take_in(Dive& dive) {
  if (dive.excess) search_->improve_from(std::move(*dive.excess));
  if (dive.root) {
    // The root's peaks are good places to climb from. After a gain it needs fewer children.
    std::vector<Index> leads;
    for (const SupportNode& child : dive.open | std::views::reverse)
      std::ranges::copy(child.fixed(), std::back_inserter(leads));
    search_->follow(leads);
    if (search_->best().strength >= threshold_) dive.open.assign(1, *dive.root);
  }
  exceeded_ |= dive.excess || search_->best().strength >= threshold_;
  std::ranges::move(dive.open, std::back_inserter(open_));
  monitor_->advance(static_cast<double>(dive.work));
}

Index ProofTree::advance(double threshold, Index work) {
  constexpr Index most_dives = 32;
  threshold_ = std::max(threshold_, threshold);
  exceeded_ = false;
  Index spent = 0;
  // One dive at first, since it often raises the threshold, and one after any ran out of work.
  for (Index width = 1; !open_.empty() && !exceeded_ && !monitor_->should_stop();) {
    std::vector<Dive> dives(std::min(width, std::ssize(open_)));
    const Index count = std::ssize(dives);
    for (Index at = 0; at < count; ++at)
      dives[at].open.push_back(std::move(open_[open_.size() - count + at]));
    open_.erase(open_.end() - count, open_.end());
    const Index limit = (work - spent) / std::max<Index>(1, count);
    parallel_for(count, [&](Index at) { run(dives[at], limit); });
    for (Dive& dive : dives) {
      take_in(dive);
      spent += dive.work;
    }
    const bool cut_short = std::ranges::any_of(dives, &Dive::cut_short);
    if (cut_short && count == 1) break;
    width = cut_short ? 1 : std::min(2 * width, most_dives);
  }
  return spent;
}

}  // namespace planted
