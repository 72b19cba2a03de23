#include "sdp/kernels.hpp"

#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sdp/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, panel_width>;
using Floats = hn::CappedTag<float, column_padding / 4>;

/// One row of the lower triangle. Each entry acts twice: on this row, and mirrored on its column's.
class Row {
 public:
  HWY_INLINE Row(const double* packed, Index row, const double* panel)
      : entries_(packed + (row * (row + 1) / 2)),
        own_(hn::LoadU(Doubles(), panel + (row * panel_width))),
        sum_(hn::Mul(own_, hn::Set(Doubles(), entries_[row] * std::numbers::sqrt2))) {}

  HWY_INLINE hn::Vec<Doubles> visit(Index column, hn::Vec<Doubles> other, hn::Vec<Doubles> mirror) {
    const auto entry = hn::Set(Doubles(), entries_[column]);
    sum_ = hn::MulAdd(entry, other, sum_);
    return hn::MulAdd(entry, own_, mirror);
  }

  /// Visits the columns from `first` up to the diagonal, and stores the row's sum.
  HWY_INLINE void finish(Index first, Index row, const double* panel, double* out) {
    for (Index column = first; column < row; ++column) {
      const Index at = column * panel_width;
      hn::StoreU(visit(column, hn::LoadU(Doubles(), panel + at), hn::LoadU(Doubles(), out + at)),
                 Doubles(), out + at);
    }
    hn::StoreU(sum_, Doubles(), out + (row * panel_width));
  }

 private:
  const double* entries_;
  hn::Vec<Doubles> own_;
  hn::Vec<Doubles> sum_;
};

void multiply_lanes(const double* packed, Index side, const double* panel, double* out) {
  Index row = 0;
  // Four rows at once share the loads and the store of each column.
  for (; row + 4 <= side; row += 4) {
    Row first(packed, row, panel);
    Row second(packed, row + 1, panel);
    Row third(packed, row + 2, panel);
    Row fourth(packed, row + 3, panel);
    for (Index column = 0; column < row; ++column) {
      const Index at = column * panel_width;
      const auto other = hn::LoadU(Doubles(), panel + at);
      auto mirror = first.visit(column, other, hn::LoadU(Doubles(), out + at));
      mirror = second.visit(column, other, mirror);
      mirror = third.visit(column, other, mirror);
      hn::StoreU(fourth.visit(column, other, mirror), Doubles(), out + at);
    }
    first.finish(row, row, panel, out);
    second.finish(row, row + 1, panel, out);
    third.finish(row, row + 2, panel, out);
    fourth.finish(row, row + 3, panel, out);
  }
  for (; row < side; ++row) Row(packed, row, panel).finish(0, row, panel, out);
}

void multiply_panel(const double* packed, Index side, const double* panel, double* out) {
  const auto lanes = static_cast<Index>(hn::Lanes(Doubles()));
  for (Index lane = 0; lane < panel_width; lane += lanes) {
    multiply_lanes(packed, side, panel + lane, out + lane);
  }
}

void dot_columns(const FloatColumns& columns, const float* first, const float* second,
                 double* dots) {
  const Floats tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  for (Index column = 0; column < columns.count; ++column) {
    const float* entries = columns.entries + (column * columns.length);
    auto first_low = hn::Zero(tag);
    auto first_high = first_low;
    auto second_low = first_low;
    auto second_high = first_low;
    for (Index at = 0; at < columns.length; at += 2 * lanes) {
      const auto low = hn::LoadU(tag, entries + at);
      const auto high = hn::LoadU(tag, entries + at + lanes);
      first_low = hn::MulAdd(low, hn::LoadU(tag, first + at), first_low);
      first_high = hn::MulAdd(high, hn::LoadU(tag, first + at + lanes), first_high);
      second_low = hn::MulAdd(low, hn::LoadU(tag, second + at), second_low);
      second_high = hn::MulAdd(high, hn::LoadU(tag, second + at + lanes), second_high);
    }
    dots[column] = hn::GetLane(hn::SumOfLanes(tag, hn::Add(first_low, first_high)));
    dots[columns.count + column] =
        hn::GetLane(hn::SumOfLanes(tag, hn::Add(second_low, second_high)));
  }
}

void combine_columns(const FloatColumns& columns, const float* weights, float* out) {
  const Floats tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  for (Index at = 0; at < columns.length; at += lanes) hn::StoreU(hn::Zero(tag), tag, out + at);
  for (Index column = 0; column < columns.count; ++column) {
    const float* entries = columns.entries + (column * columns.length);
    const auto weight = hn::Set(tag, weights[column]);
    for (Index at = 0; at < columns.length; at += lanes) {
      hn::StoreU(hn::MulAdd(weight, hn::LoadU(tag, entries + at), hn::LoadU(tag, out + at)), tag,
                 out + at);
    }
  }
}

Tail tail_above(const double* values, Index count, double level) {
  const Doubles tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  auto sums = hn::Zero(tag);
  auto counts = sums;
  Index at = 0;
  for (; at + lanes <= count; at += lanes) {
    const auto some = hn::LoadU(tag, values + at);
    const auto above = hn::Gt(some, hn::Set(tag, level));
    sums = hn::Add(sums, hn::IfThenElseZero(above, some));
    counts = hn::Add(counts, hn::IfThenElseZero(above, hn::Set(tag, 1)));
  }
  Tail tail{hn::GetLane(hn::SumOfLanes(tag, sums)), hn::GetLane(hn::SumOfLanes(tag, counts))};
  for (; at < count; ++at) {
    if (values[at] > level) tail = {tail.sum + values[at], tail.count + 1};
  }
  return tail;
}

void add_even_powers(const double* values, Index count, double centre, const double* c,
                     double* sums) {
  const std::array rates{c[0], c[1], c[2], c[3]};
  const auto add = [&](auto tag, Index at) HWY_ATTR {
    const auto gap = hn::Sub(hn::LoadU(tag, values + at), hn::Set(tag, centre));
    const auto square = hn::Min(hn::Mul(gap, gap), hn::Set(tag, 1));
    auto sum = hn::Set(tag, rates[3]);
    for (int power = 2; power >= 0; --power)
      sum = hn::MulAdd(sum, square, hn::Set(tag, rates[power]));
    hn::StoreU(hn::MulAdd(sum, square, hn::LoadU(tag, sums + at)), tag, sums + at);
  };
  const auto lanes = static_cast<Index>(hn::Lanes(Doubles()));
  Index at = 0;
  for (; at + lanes <= count; at += lanes) add(Doubles(), at);
  for (; at < count; ++at) add(hn::CappedTag<double, 1>(), at);
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(multiply_panel);
HWY_EXPORT(dot_columns);
HWY_EXPORT(combine_columns);
HWY_EXPORT(tail_above);
HWY_EXPORT(add_even_powers);

void multiply_panel(const double* packed, Index side, const double* panel, double* out) {
  HWY_DYNAMIC_DISPATCH(multiply_panel)(packed, side, panel, out);
}
void dot_columns(const FloatColumns& columns, const float* first, const float* second,
                 double* dots) {
  HWY_DYNAMIC_DISPATCH(dot_columns)(columns, first, second, dots);
}
void combine_columns(const FloatColumns& columns, const float* weights, float* out) {
  HWY_DYNAMIC_DISPATCH(combine_columns)(columns, weights, out);
}
Tail tail_above(const double* values, Index count, double level) {
  return HWY_DYNAMIC_DISPATCH(tail_above)(values, count, level);
}
void add_even_powers(const double* values, Index count, double centre, const double* c,
                     double* sums) {
  HWY_DYNAMIC_DISPATCH(add_even_powers)(values, count, centre, c, sums);
}

}  // namespace planted
#endif
