#include "tensor/entry_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/entry_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Needs at least one whole vector. The last steps back to overlap the one before.
template <class Tag, class Entry>
HWY_INLINE double largest_in_vectors(Tag tag, std::span<const Entry> entries) {
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const Index last = std::ssize(entries) - lanes;
  auto largest = hn::Zero(tag);
  for (Index place = 0; place < last + lanes; place += lanes) {
    const auto magnitude = hn::Abs(hn::LoadU(tag, &entries[std::min(place, last)]));
    largest = hn::Max(largest, hn::IfThenZeroElse(hn::IsNaN(magnitude), magnitude));
  }
  return hn::GetLane(hn::MaxOfLanes(tag, largest));
}

template <class Entry>
double largest_of(std::span<const Entry> entries) {
  const hn::ScalableTag<Entry> tag;
  if (entries.size() >= hn::Lanes(tag)) return largest_in_vectors(tag, entries);
  return largest_in_vectors(hn::CappedTag<Entry, 1>(), entries);
}

double largest_of_run(Run entries) {
  if (const auto* singles = std::get_if<0>(&entries)) return largest_of(*singles);
  return largest_of(std::get<1>(entries));
}

/// Encodes the whole vectors from `place` on, and returns where it stopped.
template <class Floats, class In, class Out>
HWY_INLINE Index encode_vectors(Floats floats, std::span<const In> in, Index place, double scale,
                                Write write, Out* out) {
  const hn::Rebind<In, Floats> inputs;
  const hn::Rebind<Out, Floats> outputs;
  const auto lanes = static_cast<Index>(hn::Lanes(floats));
  // The scale for tiny floats does not itself fit in a float, so it is applied in two steps.
  const double before = std::is_same_v<In, float> && scale > 0x1p100 ? 0x1p64 : 1.0;
  for (; place + lanes <= std::ssize(in); place += lanes) {
    const auto loaded = hn::LoadU(inputs, in.data() + place);
    hn::Vec<Floats> scaled;
    if constexpr (std::is_same_v<In, double>) {
      scaled = hn::DemoteTo(floats, hn::Mul(loaded, hn::Set(inputs, scale)));
    } else {
      if constexpr (std::is_same_v<In, float>) {
        scaled = hn::Mul(loaded, hn::Set(floats, static_cast<float>(before)));
      } else {
        scaled = hn::ConvertTo(floats, hn::PromoteTo(hn::RebindToSigned<Floats>(), loaded));
      }
      scaled = hn::Mul(scaled, hn::Set(floats, static_cast<float>(scale / before)));
    }
    hn::Vec<decltype(outputs)> encoded;
    if constexpr (std::is_same_v<Out, float>) {
      encoded = scaled;
    } else {
      encoded = hn::DemoteTo(outputs, hn::NearestInt(scaled));
    }
    if (write == Write::add) encoded = hn::Add(encoded, hn::LoadU(outputs, out + place));
    hn::StoreU(encoded, outputs, out + place);
  }
  return place;
}

template <class In, class Out>
void encode_span(std::span<const In> in, double scale, Write write, Out* out) {
  using Widest = std::conditional_t<std::is_same_v<In, double>, double, float>;
  const hn::Rebind<float, hn::ScalableTag<Widest>> floats;
  const Index done = encode_vectors(floats, in, 0, scale, write, out);
  encode_vectors(hn::CappedTag<float, 1>(), in, done, scale, write, out);
}

template <class Out>
void encode_run(Run entries, double scale, Write write, Out* out) {
  if (const auto* singles = std::get_if<0>(&entries)) {
    encode_span(*singles, scale, write, out);
  } else {
    encode_span(std::get<1>(entries), scale, write, out);
  }
}

void encode_floats(Run entries, double scale, Write write, float* out) {
  encode_run(entries, scale, write, out);
}
void encode_shorts(Run entries, double scale, Write write, std::int16_t* out) {
  encode_run(entries, scale, write, out);
}
void encode_bytes(Run entries, double scale, Write write, std::int8_t* out) {
  encode_run(entries, scale, write, out);
}
void narrow_shorts(std::span<const std::int16_t> entries, double scale, std::int8_t* out) {
  encode_span(entries, scale, Write::replace, out);
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(largest_of_run);
HWY_EXPORT(encode_floats);
HWY_EXPORT(encode_shorts);
HWY_EXPORT(encode_bytes);
HWY_EXPORT(narrow_shorts);

double largest_magnitude(Run entries) { return HWY_DYNAMIC_DISPATCH(largest_of_run)(entries); }

void encode(Run entries, double scale, Write write, float* out) {
  HWY_DYNAMIC_DISPATCH(encode_floats)(entries, scale, write, out);
}
void encode(Run entries, double scale, Write write, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(encode_shorts)(entries, scale, write, out);
}
void encode(Run entries, double scale, Write write, std::int8_t* out) {
  HWY_DYNAMIC_DISPATCH(encode_bytes)(entries, scale, write, out);
}
void encode(std::span<const std::int16_t> entries, double scale, std::int8_t* out) {
  HWY_DYNAMIC_DISPATCH(narrow_shorts)(entries, scale, out);
}

}  // namespace planted
#endif
