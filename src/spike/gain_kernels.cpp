#include "spike/gain_kernels.hpp"

#include <bit>
#include <cstdint>
#include <limits>

#include "tensor/fibres.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spike/gain_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, vector_padding / 2>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Index lanes() { return static_cast<Index>(hn::Lanes(Tag())); }

HWY_INLINE Vector load_or_zero(const float* values, Index at) {
  return values == nullptr ? hn::Zero(Tag()) : hn::LoadU(Tag(), values + at);
}

HWY_INLINE Vector store_gains(Extensions extensions, Vector direction, Index at, float* gains) {
  const Vector gain = hn::MulAdd(load_or_zero(extensions.even, at), direction,
                                 hn::Abs(load_or_zero(extensions.odd, at)));
  hn::StoreU(gain, Tag(), gains + at);
  return gain;
}

float best_gains(Extensions extensions, int direction, Index begin, Index end, float* gains) {
  const Vector sign = hn::Set(Tag(), static_cast<float>(direction));
  const Vector lowest = hn::Set(Tag(), std::numeric_limits<float>::lowest());
  Vector largest = lowest;
  Index at = begin;
  for (; at + lanes() <= end; at += lanes()) {
    largest = hn::Max(largest, store_gains(extensions, sign, at, gains));
  }
  const Vector tail = store_gains(extensions, sign, at, gains);
  largest = hn::Max(largest, hn::IfThenElse(hn::FirstN(Tag(), end - at), tail, lowest));
  return hn::GetLane(hn::MaxOfLanes(Tag(), largest));
}

Index indices_reaching(const float* values, const float* bonus, float threshold, Index begin,
                       Index end, Index* found) {
  const Vector level = hn::Set(Tag(), threshold);
  Index count = 0;
  for (Index at = begin; at < end;) {
    // One word of hits for many vectors keeps the unpredictable branches few.
    const Index first = at;
    std::uint64_t hits = 0;
    for (; at < end && at - first < 64; at += lanes()) {
      const Vector total = hn::Add(hn::LoadU(Tag(), values + at), load_or_zero(bonus, at));
      std::uint64_t bits = 0;
      hn::StoreMaskBits(Tag(), hn::Ge(total, level), reinterpret_cast<std::uint8_t*>(&bits));
      hits |= bits << (at - first);
    }
    for (; hits != 0; hits &= hits - 1) {
      const Index index = first + std::countr_zero(hits);
      if (index < end) found[count++] = index;
    }
  }
  return count;
}

float sum_of_excess(const float* values, float level, Index end) {
  const Vector levels = hn::Set(Tag(), level);
  Vector sum = hn::Zero(Tag());
  Index at = 0;
  for (; at + lanes() <= end; at += lanes()) {
    sum = hn::Add(sum, hn::ZeroIfNegative(hn::Sub(hn::LoadU(Tag(), values + at), levels)));
  }
  const Vector tail = hn::ZeroIfNegative(hn::Sub(hn::LoadU(Tag(), values + at), levels));
  sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(Tag(), end - at), tail));
  return hn::GetLane(hn::SumOfLanes(Tag(), sum));
}

float sum_of_hinges(const float* values, SoftHinge hinge, Index end) {
  const Vector foot = hn::Set(Tag(), hinge.level - hinge.reach);
  const Vector span = hn::Set(Tag(), 2 * hinge.reach);
  Vector lines = hn::Zero(Tag());
  Vector squares = lines;
  const auto add = [&](Vector rise) HWY_ATTR {
    const Vector bend = hn::Min(rise, span);
    lines = hn::Add(lines, hn::Sub(rise, bend));
    squares = hn::MulAdd(bend, bend, squares);
  };
  const auto rise_at = [&](Index at) HWY_ATTR {
    return hn::Max(hn::Sub(hn::LoadU(Tag(), values + at), foot), hn::Zero(Tag()));
  };
  Index at = 0;
  for (; at + lanes() <= end; at += lanes()) add(rise_at(at));
  add(hn::IfThenElseZero(hn::FirstN(Tag(), end - at), rise_at(at)));
  const Vector total = hn::MulAdd(squares, hn::Set(Tag(), 1 / (4 * hinge.reach)), lines);
  return hn::GetLane(hn::SumOfLanes(Tag(), total));
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(best_gains);
HWY_EXPORT(indices_reaching);
HWY_EXPORT(sum_of_excess);
HWY_EXPORT(sum_of_hinges);

float best_gains(Extensions extensions, int direction, Index begin, Index end, float* gains) {
  return HWY_DYNAMIC_DISPATCH(best_gains)(extensions, direction, begin, end, gains);
}
Index indices_reaching(const float* values, const float* bonus, float threshold, Index begin,
                       Index end, Index* found) {
  return HWY_DYNAMIC_DISPATCH(indices_reaching)(values, bonus, threshold, begin, end, found);
}
float sum_of_excess(const float* values, float level, Index end) {
  return HWY_DYNAMIC_DISPATCH(sum_of_excess)(values, level, end);
}
float sum_of_hinges(const float* values, SoftHinge hinge, Index end) {
  return HWY_DYNAMIC_DISPATCH(sum_of_hinges)(values, hinge, end);
}

}  // namespace planted
#endif
