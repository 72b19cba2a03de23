#include "tensor/symmetrise.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/entry_kernels.hpp"

namespace planted {
namespace {

constexpr Index rows_ahead = 8;

template <class Entry>
class Symmetriser {
 public:
  Symmetriser(const Residual& residual, const Multisets& multisets, Entry* rows, Monitor& monitor)
      : residual_(&residual),
        multisets_(&multisets),
        monitor_(&monitor),
        rows_(rows),
        order_(residual.order()),
        side_(residual.geometry().shape()[0]),
        padded_side_(divide_up(side_, 8) * 8) {}

  /// Row r becomes the sum of the array's rows over all orders of r: long contiguous reads.
  void fold_rows(double scale, const Split* split) const {
    const int size = order_ - 1;
    const Index grain = divide_up(Index{1} << 17U, side_ * factorial(size));
    parallel_ranges(multisets_->count(size), grain, [&](Index begin, Index end) {
      monitor_->throw_if_cancelled();
      const std::vector<Index> starts = list_row_starts(begin, end);
      std::vector<double> scratch;
      std::vector<Entry> sum(padded_side_);
      Cell cell = multisets_->unrank(size, begin);
      const auto prefix = std::span(cell).first(size);
      auto start = starts.begin();
      for (Index rank = begin; rank < end; ++rank, Multisets::advance(prefix)) {
        const Index terms = orderings(prefix);
        for (Index term = 0; term < terms; ++term, ++start) {
          if (starts.end() - start > rows_ahead) {
            residual_->prefetch(start[rows_ahead], start[rows_ahead] + side_);
          }
          // Running on into the next row, whose share is dropped, spares short rows a scalar tail.
          const Index stop = std::min(*start + padded_side_, residual_->geometry().cells());
          encode(residual_->read(*start, stop, scratch), scale,
                 term == 0 ? Write::replace : Write::add, sum.data());
        }
        if constexpr (std::is_same_v<Entry, float>) {
          if (split != nullptr) split->add_fibre(cell, scale, sum.data());
        }
        std::copy_n(sum.begin(), side_, row(multisets_->first(size) + rank));
      }
    });
  }

  /// A monomial's coefficient now lies in one cell per distinct index. Adds them up, and writes the
  /// sum back to each, times that index's power. Returns the largest magnitude written.
  [[nodiscard]] double merge_cells() const {
    // Blocking the two largest indices keeps the strided cells in cache.
    const Index block = std::clamp<Index>(side_ / 8, 4, order_ == 2 ? 128 : 48);
    const Index blocks = divide_up(side_, block);
    std::vector<double> largest(blocks * blocks);
    parallel_for(blocks * blocks, [&](Index task) {
      const Index low = task / blocks * block;
      const Index high = task % blocks * block;
      if (low <= high) largest[task] = merge_block(low, high, block);
    });
    return std::ranges::max(largest);
  }

  /// Copies into the shorter multisets' rows the coefficients of the higher powers.
  void fill_powers() const {
    for (int size = 0; size < order_ - 1; ++size) {
      parallel_ranges(multisets_->count(size), 64, [&](Index begin, Index end) {
        Cell cell = multisets_->unrank(size, begin);
        const auto elements = std::span(cell).first(size);
        for (Index rank = begin; rank < end; ++rank, Multisets::advance(elements)) {
          fill_power_row(elements, row(multisets_->first(size) + rank));
        }
      });
    }
  }

 private:
  using Sum = std::conditional_t<std::is_same_v<Entry, float>, float, int>;

  /// Where the monomials (head..., last) lie, for a fixed ascending head and any last above it.
  struct Orbit {
    Entry* own_row;                           ///< Column `last` of the head's row.
    std::array<Entry*, max_order> columns{};  ///< One per distinct index of the head.
    std::array<Sum, max_order> powers{};
    int distinct = 0;
  };

  [[nodiscard]] Entry* row(Index number) const { return rows_ + (number * side_); }

  /// The offsets of the array's rows, for every order of each multiset in a range of ranks.
  [[nodiscard]] std::vector<Index> list_row_starts(Index begin, Index end) const {
    std::vector<Index> starts;
    Cell cell = multisets_->unrank(order_ - 1, begin);
    const auto prefix = std::span(cell).first(order_ - 1);
    for (Index rank = begin; rank < end; ++rank, Multisets::advance(prefix)) {
      for_each_order(prefix, [&] {
        Index offset = 0;
        for (const Index index : prefix) offset = (offset + index) * side_;
        starts.push_back(offset);
      });
    }
    return starts;
  }

  [[nodiscard]] Orbit locate(std::span<const Index> head) const {
    Orbit orbit{.own_row = row(multisets_->number(head))};
    const int size = order_ - 1;
    for (int dropped = 0; dropped < size; ++dropped) {
      if (dropped > 0 && head[dropped] == head[dropped - 1]) {
        ++orbit.powers[orbit.distinct - 1];
        continue;
      }
      Index number = multisets_->first(size);
      for (int place = 0; place < size - 1; ++place) {
        number += multisets_->term(place, head[place < dropped ? place : place + 1]);
      }
      orbit.columns[orbit.distinct] = row(number) + head[dropped];
      orbit.powers[orbit.distinct++] = 1;
    }
    return orbit;
  }

  /// Merges the monomials whose largest index, in [begin, end), is above the head. The count of
  /// distinct indices is a template parameter so that the cells stay in registers.
  template <int distinct = 1>
  [[nodiscard]] Sum merge_run(const Orbit orbit, Index begin, Index end) const {
    if constexpr (distinct < max_order - 1) {
      if (orbit.distinct > distinct) return merge_run<distinct + 1>(orbit, begin, end);
    }
    Sum largest = 0;
    for (Index last = begin; last < end; ++last) {
      const Index shift = multisets_->term(order_ - 2, last) * side_;
      Sum sum = orbit.own_row[last];
      for (int at = 0; at < distinct; ++at) sum += orbit.columns[at][shift];
      orbit.own_row[last] = static_cast<Entry>(sum);
      for (int at = 0; at < distinct; ++at) {
        orbit.columns[at][shift] = static_cast<Entry>(sum * orbit.powers[at]);
      }
      largest = std::max(largest, std::abs(sum));
    }
    return largest * std::ranges::max(orbit.powers);
  }

  /// Merges the monomial that repeats the head's largest index, whose own cell is in the columns.
  [[nodiscard]] Sum merge_repeat(Orbit orbit, Index last) const {
    const Index shift = multisets_->term(order_ - 2, last) * side_;
    ++orbit.powers[orbit.distinct - 1];
    Sum sum = 0;
    for (int at = 0; at < orbit.distinct; ++at) sum += orbit.columns[at][shift];
    for (int at = 0; at < orbit.distinct; ++at) {
      orbit.columns[at][shift] = static_cast<Entry>(sum * orbit.powers[at]);
    }
    return std::abs(sum) * std::ranges::max(orbit.powers);
  }

  [[nodiscard]] Sum merge_block(Index low, Index high, Index block) const {
    const Index low_end = std::min(side_, low + block);
    const Index high_end = std::min(side_, high + block);
    const int size = order_ - 2;
    Sum largest = 0;
    Cell cell{};
    const auto prefix = std::span(cell).first(size);
    const Index prefixes = size == 0 ? 1 : multisets_->term(size - 1, low_end);
    for (Index rank = 0; rank < prefixes; ++rank, Multisets::advance(prefix)) {
      if (rank % 64 == 0) monitor_->throw_if_cancelled();
      for (Index next = std::max(low, size == 0 ? 0 : prefix.back()); next < low_end; ++next) {
        cell[size] = next;
        const Orbit orbit = locate(std::span(cell).first(size + 1));
        if (low == high) largest = std::max(largest, merge_repeat(orbit, next));
        largest = std::max(largest, merge_run(orbit, std::max(high, next + 1), high_end));
      }
    }
    return largest;
  }

  void fill_power_row(std::span<const Index> elements, Entry* out) const {
    const int power = order_ - static_cast<int>(elements.size());
    std::size_t below = 0;
    for (Index column = 0; column < side_; ++column) {
      while (below < elements.size() && elements[below] < column) ++below;
      if (below < elements.size() && elements[below] == column) continue;
      Cell cell{};
      auto* next = std::ranges::copy(elements.first(below), cell.data()).out;
      std::ranges::copy(elements.subspan(below), std::fill_n(next, power - 1, column));
      const Entry derivative = row(multisets_->number(std::span(cell).first(order_ - 1)))[column];
      out[column] = static_cast<Entry>(derivative / static_cast<Sum>(power));
    }
  }

  const Residual* residual_;
  const Multisets* multisets_;
  Monitor* monitor_;
  Entry* rows_;
  int order_;
  Index side_;
  Index padded_side_;
};

}  // namespace

template <class Entry>
double symmetrise(const Residual& residual, const Multisets& multisets, double scale,
                  const Split* split, Entry* rows, Monitor& monitor) {
  const Symmetriser<Entry> symmetriser(residual, multisets, rows, monitor);
  symmetriser.fold_rows(scale, split);
  const double largest = symmetriser.merge_cells();
  symmetriser.fill_powers();
  return largest;
}

template double symmetrise(const Residual&, const Multisets&, double, const Split*, float*,
                           Monitor&);
template double symmetrise(const Residual&, const Multisets&, double, const Split*, std::int16_t*,
                           Monitor&);

}  // namespace planted
