#include "tensor/survey_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "tensor/fibres.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/survey_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class Tag, class Entry>
HWY_INLINE hn::Vec<Tag> load_as(Tag tag, const Entry* entries) {
  if constexpr (std::is_same_v<Entry, hn::TFromD<Tag>>) {
    return hn::LoadU(tag, entries);
  } else {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Entry, Tag>(), entries));
  }
}

bool floats_suffice(const Affine& map) {
  return map.centre == 0 && map.column_gains == nullptr && map.gain > 1e-30 && map.gain < 1e30;
}

/// Does the whole vectors from `place` on, and returns where it stopped.
template <class Tag, class Entry>
HWY_INLINE Index standardise_vectors(Tag tag, std::span<const Entry> entries, Index place,
                                     const Affine& map, float* out) {
  using Lane = hn::TFromD<Tag>;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const auto limit = hn::Set(tag, largest_standard_value);
  const auto centre = hn::Set(tag, static_cast<Lane>(map.centre));
  const auto gain = hn::Set(tag, static_cast<Lane>(map.gain));
  const double* const column_gains = map.column_gains;
  for (; place + lanes <= std::ssize(entries); place += lanes) {
    auto value = hn::Mul(hn::Sub(load_as(tag, &entries[place]), centre), gain);
    if constexpr (std::is_same_v<Lane, double>) {
      if (column_gains != nullptr) value = hn::Mul(value, hn::LoadU(tag, column_gains + place));
    }
    value = hn::IfThenElse(hn::Gt(hn::Abs(value), limit), hn::CopySignToAbs(limit, value), value);
    if constexpr (std::is_same_v<Lane, double>) {
      const hn::Rebind<float, Tag> floats;
      hn::StoreU(hn::DemoteTo(floats, value), floats, out + place);
    } else {
      hn::StoreU(value, tag, out + place);
    }
  }
  return place;
}

template <class Lane, class Entry>
HWY_INLINE void standardise_in(std::span<const Entry> entries, const Affine& map, float* out) {
  const Index done = standardise_vectors(hn::ScalableTag<Lane>(), entries, 0, map, out);
  standardise_vectors(hn::CappedTag<Lane, 1>(), entries, done, map, out);
}

void standardise_run(Run entries, const Affine& map, float* out) {
  const auto* singles = std::get_if<0>(&entries);
  if (singles == nullptr) return standardise_in<double>(std::get<1>(entries), map, out);
  if (floats_suffice(map)) return standardise_in<float>(*singles, map, out);
  standardise_in<double>(*singles, map, out);
}

/// Takes two vectors at a time, so that no sum waits for the one before, and leaves the rest.
template <class Tag, class Entry>
HWY_INLINE PlainSums sum_plain_pairs(Tag tag, std::span<const Entry>& entries, const Affine& map) {
  using Lane = hn::TFromD<Tag>;
  const std::size_t lanes = hn::Lanes(tag);
  const auto one = hn::Set(tag, 1);
  const auto centre = hn::Set(tag, static_cast<Lane>(map.centre));
  const auto gain = hn::Set(tag, static_cast<Lane>(map.gain));
  auto counts = hn::Zero(tag);
  auto largest = counts;
  auto squares = counts;
  const std::size_t whole = entries.size() / (2 * lanes) * (2 * lanes);
  for (std::size_t place = 0; place < whole; place += 2 * lanes) {
    const auto first = load_as(tag, &entries[place]);
    const auto second = load_as(tag, &entries[place + lanes]);
    const auto has_first = hn::Eq(first, first);
    const auto has_second = hn::Eq(second, second);
    const auto low = hn::IfThenElseZero(has_first, hn::Mul(hn::Sub(first, centre), gain));
    const auto high = hn::IfThenElseZero(has_second, hn::Mul(hn::Sub(second, centre), gain));
    counts = hn::Add(
        counts, hn::Add(hn::IfThenElseZero(has_first, one), hn::IfThenElseZero(has_second, one)));
    largest = hn::Max(largest, hn::Max(hn::IfThenElseZero(has_first, hn::Abs(first)),
                                       hn::IfThenElseZero(has_second, hn::Abs(second))));
    squares = hn::Add(squares, hn::MulAdd(low, low, hn::Mul(high, high)));
  }
  entries = entries.subspan(whole);
  return {.count = hn::GetLane(hn::SumOfLanes(tag, counts)),
          .largest = hn::GetLane(hn::MaxOfLanes(tag, largest)),
          .squares = hn::GetLane(hn::SumOfLanes(tag, squares))};
}

template <class Lane, class Entry>
HWY_INLINE PlainSums sum_plain_in(std::span<const Entry> entries, const Affine& map) {
  PlainSums sums = sum_plain_pairs(hn::ScalableTag<Lane>(), entries, map);
  for (const double entry : entries) {
    const double value = (entry - map.centre) * map.gain;
    if (!std::isnan(entry)) sums.add({1, std::abs(entry), value * value});
  }
  return sums;
}

PlainSums sum_plain_run(Run entries, const Affine& map) {
  const auto* singles = std::get_if<0>(&entries);
  if (singles == nullptr) return sum_plain_in<double>(std::get<1>(entries), map);
  return floats_suffice(map) ? sum_plain_in<float>(*singles, map)
                             : sum_plain_in<double>(*singles, map);
}

StandardSums sum_standard_values(float* values, Index count, const Cutoffs& cutoffs,
                                 float* column_counts, float* column_widths) {
  const hn::CappedTag<float, vector_padding> tag;
  hn::StoreU(hn::NaN(tag), tag, values + count);
  const auto one = hn::Set(tag, 1);
  const auto widest = hn::Set(tag, Cutoffs::width);
  const auto furthest = hn::Set(tag, cutoffs.location);
  const auto reach = hn::Set(tag, cutoffs.reach);
  auto counts = hn::Zero(tag);
  auto widths = counts;
  auto squared_widths = counts;
  auto locations = counts;
  auto squares = counts;
  auto beyond = counts;
  for (Index place = 0; place < count; place += static_cast<Index>(hn::Lanes(tag))) {
    const auto loaded = hn::LoadU(tag, values + place);
    const auto known = hn::Eq(loaded, loaded);
    const auto present = hn::IfThenElseZero(known, one);
    const auto value = hn::IfThenElseZero(known, loaded);
    const auto magnitude = hn::Abs(value);
    const auto width = hn::Min(magnitude, widest);
    counts = hn::Add(counts, present);
    widths = hn::Add(widths, width);
    squared_widths = hn::MulAdd(width, width, squared_widths);
    locations = hn::Add(locations, hn::CopySignToAbs(hn::Min(magnitude, furthest), value));
    squares = hn::MulAdd(value, value, squares);
    beyond = hn::Add(beyond, hn::IfThenElseZero(hn::Gt(magnitude, reach), one));
    hn::StoreU(hn::Add(present, hn::LoadU(tag, column_counts + place)), tag, column_counts + place);
    hn::StoreU(hn::Add(width, hn::LoadU(tag, column_widths + place)), tag, column_widths + place);
  }
  return {.count = hn::GetLane(hn::SumOfLanes(tag, counts)),
          .widths = hn::GetLane(hn::SumOfLanes(tag, widths)),
          .squared_widths = hn::GetLane(hn::SumOfLanes(tag, squared_widths)),
          .locations = hn::GetLane(hn::SumOfLanes(tag, locations)),
          .squares = hn::GetLane(hn::SumOfLanes(tag, squares)),
          .beyond = hn::GetLane(hn::SumOfLanes(tag, beyond))};
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(standardise_run);
HWY_EXPORT(sum_plain_run);
HWY_EXPORT(sum_standard_values);

void standardise(Run entries, const Affine& map, float* out) {
  HWY_DYNAMIC_DISPATCH(standardise_run)(entries, map, out);
}

void PlainSums::add(const PlainSums& other) {
  count += other.count;
  largest = std::max(largest, other.largest);
  squares += other.squares;
}

PlainSums sum_plain(Run entries, const Affine& map) {
  return HWY_DYNAMIC_DISPATCH(sum_plain_run)(entries, map);
}

void StandardSums::add(const StandardSums& other) {
  count += other.count;
  widths += other.widths;
  squared_widths += other.squared_widths;
  locations += other.locations;
  squares += other.squares;
  beyond += other.beyond;
}

StandardSums sum_standard(float* values, Index count, const Cutoffs& cutoffs, float* column_counts,
                          float* column_widths) {
  return HWY_DYNAMIC_DISPATCH(sum_standard_values)(values, count, cutoffs, column_counts,
                                                   column_widths);
}

}  // namespace planted
#endif
