#include "tensor/symmetrise.hpp"

#include <algorithm>
#include <type_traits>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/entry_kernels.hpp"
#include "tensor/monomials.hpp"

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
      out[column] = static_cast<Entry>(derivative / static_cast<Entry>(power));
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
  const double largest =
      merge_monomials(multisets, residual.order(), residual.geometry().shape()[0], rows, monitor);
  symmetriser.fill_powers();
  return largest;
}

template double symmetrise(const Residual&, const Multisets&, double, const Split*, float*,
                           Monitor&);
template double symmetrise(const Residual&, const Multisets&, double, const Split*, std::int16_t*,
                           Monitor&);

}  // namespace planted
