#include "tensor/symmetric_table.hpp"

#include <algorithm>
#include <limits>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/entry_kernels.hpp"
#include "tensor/symmetrise.hpp"

namespace planted {
namespace {

/// Lists the multisets over a path's indices that contain its last pick.
class NewRows {
 public:
  NewRows(const Multisets& multisets, int order, std::span<const Pick> ascending, Index newest,
          RowsByParity& rows)
      : multisets_(&multisets), order_(order), picks_(ascending), newest_(newest), rows_(&rows) {}

  /// Extends a multiset of `size` elements, none above picks_[from], which lacks the newest pick.
  void before_newest(int size, Index from, Index rank, int sign) const {
    if (size + 2 < order_) {
      for (Index at = from; at < newest_; ++at) {
        before_newest(size + 1, at, rank + term(size, at), sign * picks_[at].sign);
      }
    }
    with_newest(size + 1, newest_, rank + term(size, newest_), sign * picks_[newest_].sign);
  }

 private:
  void with_newest(int size, Index from, Index rank, int sign) const {
    emit(size, rank, sign);
    if (size + 1 == order_) return;
    for (Index at = from; at < std::ssize(picks_); ++at) {
      if (size + 2 == order_) {
        emit(size + 1, rank + term(size, at), sign * picks_[at].sign);
      } else {
        with_newest(size + 1, at, rank + term(size, at), sign * picks_[at].sign);
      }
    }
  }

  [[nodiscard]] Index term(int place, Index at) const {
    return multisets_->term(place, picks_[at].index);
  }

  void emit(int size, Index rank, int sign) const {
    WeightedRow& row = ((order_ - size) % 2 == 1 ? rows_->odd : rows_->even).emplace_back();
    row.row = multisets_->first(size) + rank;
    row.weight = static_cast<float>(sign);
  }

  const Multisets* multisets_;
  int order_;
  std::span<const Pick> picks_;
  Index newest_;
  RowsByParity* rows_;
};

}  // namespace

SymmetricTable::SymmetricTable(const Residual& residual, Monitor& monitor)
    : order_(residual.order()), multisets_(residual.geometry().shape()[0], order_ - 1) {
  const Index side = residual.geometry().shape()[0];
  const Index rows = multisets_.first(order_);
  // Sums of rounded entries are exact in any order, and p! of them fit in 16 bits.
  const Index levels = std::numeric_limits<std::int16_t>::max() / factorial(order_);
  const double wide_scale = scale_to(static_cast<double>(levels), residual.largest());
  const auto wide = allocate_buffer<std::int16_t>(rows * side);
  const double largest = symmetrise(residual, multisets_, wide_scale, nullptr, wide.get(), monitor);

  const double narrowing = scale_to(std::numeric_limits<std::int8_t>::max(), largest);
  const Fibres bytes = Fibres::allocate<std::int8_t>(rows, side);
  parallel_ranges(rows * side, Index{1} << 18U, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    encode({wide.get() + begin, wide.get() + end}, narrowing, bytes.row<std::int8_t>(0) + begin);
  });
  set_rows({bytes}, wide_scale * narrowing);
}

SymmetricTable::SymmetricTable(const Residual& residual, const Split* split, Monitor& monitor)
    : order_(residual.order()), multisets_(residual.geometry().shape()[0], order_ - 1) {
  const double scale = scale_to(1, residual.largest() + largest_noise(split));
  const Fibres floats =
      Fibres::allocate<float>(multisets_.first(order_), residual.geometry().shape()[0]);
  symmetrise(residual, multisets_, scale, split, floats.row<float>(0), monitor);
  set_rows({floats}, scale);
}

void SymmetricTable::list_new_rows(std::span<const Pick> path, int /*factor*/,
                                   RowsByParity& rows) const {
  if (path.empty()) {
    (order_ % 2 == 1 ? rows.odd : rows.even).push_back({0, 1});
    return;
  }
  thread_local std::vector<Pick> ascending;
  ascending.resize(path.size());
  Index newest = 0;
  for (const Pick& pick : path) {
    // Counting needs no branch, and so beats sorting on paths this short.
    newest = 0;
    for (const Pick& other : path) newest += static_cast<Index>(other.index < pick.index);
    ascending[newest] = pick;
  }
  NewRows(multisets_, order_, ascending, newest, rows).before_newest(0, 0, 0, 1);
}

void SymmetricTable::contract(std::span<const Factor> factors, int /*factor*/, float* out) const {
  const Factor& factor = factors[0];
  Accumulator sum(fibres(0), out);
  const auto extend = [&](const auto& self, int size, std::size_t from, Index row,
                          double weight) -> void {
    for (std::size_t at = from; at < factor.support.size(); ++at) {
      const Index longer = row + multisets_.term(size, factor.support[at]);
      if (size + 2 == order_) {
        sum.add(longer, weight * factor.weights[at]);
      } else {
        self(self, size + 1, at, longer, weight * factor.weights[at]);
      }
    }
  };
  extend(extend, 0, 0, first_unfolding_row(), 1.0 / order_);
  sum.flush();
}

}  // namespace planted
