#include "tensor/monomials.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

struct IndexRange {
  Index begin;
  Index end;

  [[nodiscard]] Index size() const { return end - begin; }
};

/// Merges the monomials whose two largest indices, `next` <= `last`, lie in two ranges.
///
/// The cells in the column of the smallest index are each on a page of their own, which would make
/// every monomial miss the address cache. So for a run of smallest indices they are copied, a cache
/// line at a time, to a compact stage, and copied back afterwards.
template <class Entry>
class BlockMerger {
 public:
  BlockMerger(const Multisets& multisets, int order, Index side, Entry* rows, IndexRange next,
              IndexRange last)
      : multisets_(&multisets), order_(order), side_(side), rows_(rows), next_(next), last_(last) {}

  [[nodiscard]] double run(Monitor& monitor) {
    Cell head{};
    if (order_ == 2) {
      for (head[0] = next_.begin; head[0] < next_.end; ++head[0]) merge_head(head, nullptr);
      return largest_;
    }
    stage_.resize(next_.size() * last_.size() * run_length);
    const auto middle = std::span(head).subspan(1, order_ - 3);
    const Index middles = middle.empty() ? 1 : multisets_->term(order_ - 4, next_.end);
    for (Index rank = 0; rank < middles; ++rank, Multisets::advance(middle)) {
      const Index smallest_end = middle.empty() ? next_.end : middle.front() + 1;
      for (Index begin = 0; begin < smallest_end; begin += run_length) {
        monitor.throw_if_cancelled();
        merge_smallest(head, {begin, std::min(smallest_end, begin + run_length)});
      }
    }
    return largest_;
  }

 private:
  using Sum = std::conditional_t<std::is_same_v<Entry, float>, float, int>;
  static constexpr Index run_length = 128 / sizeof(Entry);

  /// Where the monomials (head..., last) lie, for a fixed ascending head.
  struct Orbit {
    Entry* own_row;
    std::array<Entry*, max_order> columns{};  ///< One per distinct index of the head.
    std::array<Sum, max_order> powers{};
    int distinct = 0;
    Entry* staged = nullptr;  ///< Stands in for the first column.
  };

  /// The row of the head without one of its places, less the share of `last`.
  [[nodiscard]] Entry* row_without(const Cell& head, int dropped) const {
    Index number = multisets_->first(order_ - 1);
    for (int place = 0; place < order_ - 2; ++place) {
      number += multisets_->term(place, head[place < dropped ? place : place + 1]);
    }
    return rows_ + (number * side_);
  }

  [[nodiscard]] Index shift(Index last) const { return multisets_->term(order_ - 2, last) * side_; }

  [[nodiscard]] Entry* stage_of(Index next) {
    return &stage_[(next - next_.begin) * last_.size() * run_length];
  }

  /// Calls copy(cells, staged, count) on each line of the stage.
  template <class Copy>
  void exchange(Cell head, IndexRange smallest, Index first_next, Copy copy) {
    for (Index next = first_next; next < next_.end; ++next) {
      head[order_ - 2] = next;
      Entry* cells = row_without(head, 0) + smallest.begin;
      const Index count = std::min(smallest.end, head[1] + 1) - smallest.begin;
      for (Index last = std::max(last_.begin, next); last < last_.end; ++last) {
        if (next + 1 < last) prefetch_start(cells + shift(last) + side_, count);
        copy(cells + shift(last), stage_of(next) + ((last - last_.begin) * run_length), count);
      }
    }
  }

  void merge_smallest(Cell head, IndexRange smallest) {
    head[0] = smallest.begin;
    const Index first_next = std::max(next_.begin, head[order_ - 3]);
    exchange(head, smallest, first_next,
             [](Entry* cells, Entry* staged, Index count) { std::copy_n(cells, count, staged); });
    for (; head[0] < smallest.end; ++head[0]) {
      for (Index next = std::max(next_.begin, head[order_ - 3]); next < next_.end; ++next) {
        head[order_ - 2] = next;
        merge_head(head, stage_of(next) + (head[0] - smallest.begin));
      }
    }
    exchange(head, smallest, first_next,
             [](Entry* cells, Entry* staged, Index count) { std::copy_n(staged, count, cells); });
  }

  void merge_head(const Cell& head, Entry* staged) {
    const Index next = head[order_ - 2];
    Orbit orbit{.own_row = row_without(head, order_ - 2) + shift(next), .staged = staged};
    for (int place = 0; place < order_ - 1; ++place) {
      if (place == 0 || head[place] != head[place - 1]) {
        orbit.columns[orbit.distinct++] = row_without(head, place) + head[place];
      }
      ++orbit.powers[orbit.distinct - 1];
    }
    if (order_ > 2) {
      // The next smallest index is one row further on. Each head fetches its share of those rows.
      prefetch_start(orbit.own_row + side_ + last_.begin, last_.size());
      const Index other = std::min(last_.end - 1, last_.begin + next - next_.begin);
      prefetch_start(row_without(head, order_ - 2) + shift(other) + side_ + next_.begin,
                     next_.size());
    }
    merge_above(orbit, std::max(last_.begin, next + 1));
    if (next >= last_.begin) merge_repeat(orbit, next);
  }

  [[nodiscard]] Entry& cell(const Orbit& orbit, int column, Index last) const {
    if (column == 0 && orbit.staged != nullptr)
      return orbit.staged[(last - last_.begin) * run_length];
    return orbit.columns[column][shift(last)];
  }

  /// The count of distinct indices is a template parameter so that the cells stay in registers.
  template <int distinct = 1>
  void merge_above(const Orbit& given, Index begin) {
    if constexpr (distinct < max_order - 1) {
      if (given.distinct > distinct) return merge_above<distinct + 1>(given, begin);
    }
    const Orbit orbit = given;
    Sum largest = 0;
    for (Index last = begin; last < last_.end; ++last) {
      Sum sum = orbit.own_row[last];
      for (int at = 0; at < distinct; ++at) sum += cell(orbit, at, last);
      orbit.own_row[last] = static_cast<Entry>(sum);
      for (int at = 0; at < distinct; ++at)
        cell(orbit, at, last) = static_cast<Entry>(sum * orbit.powers[at]);
      largest = std::max(largest, std::abs(sum));
    }
    largest_ = std::max(largest_, largest * std::ranges::max(orbit.powers));
  }

  /// When `last` repeats the head's largest index, its own cell is one of the columns.
  void merge_repeat(Orbit orbit, Index last) {
    ++orbit.powers[orbit.distinct - 1];
    Sum sum = 0;
    for (int at = 0; at < orbit.distinct; ++at) sum += cell(orbit, at, last);
    for (int at = 0; at < orbit.distinct; ++at)
      cell(orbit, at, last) = static_cast<Entry>(sum * orbit.powers[at]);
    largest_ = std::max(largest_, std::abs(sum) * std::ranges::max(orbit.powers));
  }

  const Multisets* multisets_;
  int order_;
  Index side_;
  Entry* rows_;
  IndexRange next_;
  IndexRange last_;
  std::vector<Entry> stage_;
  Sum largest_ = 0;
};

}  // namespace

template <class Entry>
double merge_monomials(const Multisets& multisets, int order, Index side, Entry* rows,
                       Monitor& monitor) {
  const Index block = std::clamp<Index>(side / 4, 4, order == 2 ? 128 : 40);
  const Index blocks = divide_up(side, block);
  const auto range = [&](Index number) {
    return IndexRange{number * block, std::min(side, (number + 1) * block)};
  };
  std::vector<double> largest(blocks * blocks);
  parallel_for(blocks * blocks, [&](Index task) {
    if (task / blocks > task % blocks) return;
    largest[task] =
        BlockMerger(multisets, order, side, rows, range(task / blocks), range(task % blocks))
            .run(monitor);
  });
  return std::ranges::max(largest);
}

template double merge_monomials(const Multisets&, int, Index, float*, Monitor&);
template double merge_monomials(const Multisets&, int, Index, std::int16_t*, Monitor&);

}  // namespace planted
