#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "spike/exact_search.hpp"
#include "spike/largest_entries.hpp"
#include "spike/share.hpp"
#include "spike/walk.hpp"
#include "tensor/general_table.hpp"

namespace planted {
namespace {

/// One pick of the enumeration.
struct Slot {
  int factor;
  Index left;               ///< Picks that its factor still needs, this one included.
  bool first;               ///< In its factor, so that its sign is fixed.
  double later_candidates;  ///< Of the factors after its own.
};

/// What the threads share.
struct Space {
  Copy copy;
  const SpikeProblem* problem;
  const GeneralTable* table;
  Incumbent* incumbent;
  int closed;  ///< The factor that needs no enumeration.
  std::vector<Slot> slots;
};

/// Enumerates every factor but one. The best vector for that one takes the t largest magnitudes of
/// the contraction g, and scores their sum |g|. This is a norm, so in the last enumerated factor
/// the picks still to come add at most the norms of their own slices.
class Searcher {
 public:
  Searcher(const Space& space, Share& share)
      : space_(&space),
        share_(&share),
        walk_(*space.table),
        length_(space.problem->sizes[space.closed]),
        kept_(space.problem->k[space.closed]),
        magnitudes_(padded_vector(length_)) {}

  void descend() {
    const Index depth = walk_.depth();
    if (!share_->keep_going(length_)) return;
    if (depth == std::ssize(space_->slots)) return finish();

    const Slot& slot = space_->slots[depth];
    const Index size = space_->problem->sizes[slot.factor];
    const bool prunes = slot.factor == space_->slots.back().factor && !slot.first;
    if (prunes) measure_slices(slot);
    const float norm = prunes ? norm_bound() : 0;
    const Index begin = slot.first ? 0 : walk_.path().back().index + 1;
    share_->branch(begin, size - slot.left + 1, [&](Index index) {
      if (space_->copy.residual->erased(slot.factor, index)) return;
      if (prunes &&
          norm + slices_[index] +
                  (static_cast<float>(slot.left - 1) * best_slice_from_[index + 1]) <
              floor() &&
          share_->owns_node()) {
        share_->cover(2 * completions(size - index - 1, slot.left - 1) * slot.later_candidates);
        return;
      }
      share_->branch(0, slot.first ? 1 : 2, [&](Index negative) {
        walk_.push({.factor = slot.factor, .sign = negative == 0 ? 1 : -1, .index = index});
        descend();
        walk_.pop();
      });
    });
  }

 private:
  [[nodiscard]] float floor() const { return space_->incumbent->floor(); }

  /// At least |g|. For any level, the t largest sum to at most t levels plus all the excess over
  /// it. The t-th largest of a recent g at this depth makes that nearly tight, with no selection.
  float norm_bound() {
    const float largest =
        best_gains(walk_.extensions(space_->closed), 1, 0, length_, magnitudes_.data());
    if (kept_ == 1) return largest;
    if (std::ssize(levels_) <= walk_.depth()) levels_.resize(walk_.depth() + 1, -1);
    if (levels_[walk_.depth()] < 0) return exact_norm();
    const float level = levels_[walk_.depth()];
    const float rounding =
        1 + (static_cast<float>(length_) * std::numeric_limits<float>::epsilon());
    return (static_cast<float>(kept_) * level) +
           (rounding * sum_of_excess(magnitudes_.data(), level, length_));
  }

  /// |g|, from the magnitudes that norm_bound left.
  float exact_norm() {
    const auto last = magnitudes_.begin() + kept_ - 1;
    std::nth_element(magnitudes_.begin(), last, magnitudes_.begin() + length_, std::greater());
    if (kept_ > 1) levels_[walk_.depth()] = *last;
    return static_cast<float>(std::accumulate(magnitudes_.begin(), last + 1, 0.0));
  }

  void measure_slices(const Slot& slot) {
    const Index size = space_->problem->sizes[slot.factor];
    const Index earlier = std::ssize(space_->slots) - space_->problem->k[slot.factor];
    const std::span<const Pick> context = walk_.path().first(earlier);
    const auto place = [](const Pick& pick) { return std::pair(pick.index, pick.sign); };
    if (!slices_.empty() && std::ranges::equal(context, slices_context_, {}, place, place)) return;
    slices_context_.assign(context.begin(), context.end());
    const std::vector<Pick> own(walk_.path().begin() + earlier, walk_.path().end());
    slices_.resize(size);
    best_slice_from_.assign(size + 1, 0);
    for (Index index = size - 1; index >= 0; --index) {
      walk_.truncate(earlier);
      walk_.push({.factor = slot.factor, .sign = 1, .index = index});
      slices_[index] = norm_bound();
      best_slice_from_[index] = std::max(slices_[index], best_slice_from_[index + 1]);
    }
    walk_.truncate(earlier);
    for (const Pick& pick : own) walk_.push(pick);
  }

  void finish() {
    share_->cover(space_->slots.back().later_candidates);
    if (norm_bound() < floor() || exact_norm() < floor()) return;
    const int closed = space_->closed;
    std::vector<Factor> signs = signed_factors(walk_.path(), space_->problem->factors());
    const std::vector<Index> indices = space_->copy.residual->remaining(closed);
    signs[closed] = largest_entries(space_->copy.contract(signs, closed, indices), indices, kept_);
    keep_signs(signs[closed].weights);
    space_->incumbent->offer(std::move(signs));
    share_->keep_going(64 * length_ * walk_.depth());
  }

  const Space* space_;
  Share* share_;
  Walk walk_;
  Index length_;
  Index kept_;
  std::vector<float> magnitudes_;
  std::vector<float> levels_;  ///< By depth; negative until known.
  std::vector<float> slices_;  ///< Norm bounds, by index of the last enumerated factor.
  std::vector<float> best_slice_from_;
  std::vector<Pick> slices_context_;  ///< The other factors' picks, for which those hold.
};

std::vector<Slot> list_slots(const SpikeProblem& problem, const std::vector<int>& order) {
  std::vector<Slot> slots;
  double later = 1;
  for (int place = problem.factors() - 2; place >= 0; --place) {
    later *= completions(problem.sizes[order[place + 1]], problem.k[order[place + 1]]) / 2;
    const int factor = order[place];
    for (Index left = 1; left <= problem.k[factor]; ++left) {
      slots.push_back({factor, left, left == problem.k[factor], later});
    }
  }
  std::ranges::reverse(slots);
  return slots;
}

}  // namespace

void search_general(const Copy& copy, const SpikeProblem& problem, Incumbent& incumbent,
                    const Trade& trade, Monitor& monitor) {
  const std::vector<int> order = search_order(problem);
  const int closed = order.back();
  const GeneralTable table(*copy.residual, closed, copy.split, monitor);
  incumbent.screen_with(table.scale(),
                        problem.volume(problem.k) / static_cast<double>(problem.k[closed]));
  const Space space{.copy = copy,
                    .problem = &problem,
                    .table = &table,
                    .incumbent = &incumbent,
                    .closed = closed,
                    .slots = list_slots(problem, order)};
  share_out(trade, problem.log_candidates(), monitor, [&](Share& share) {
    Searcher searcher(space, share);
    share.work([&] { searcher.descend(); });
  });
}

}  // namespace planted
