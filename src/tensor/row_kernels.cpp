#include "tensor/row_kernels.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/buffer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/row_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, vector_padding / 2>;
using Shorts = hn::CappedTag<std::int16_t, vector_padding>;

template <class Entry>
HWY_INLINE hn::Vec<Floats> load_floats(const Entry* entries) {
  const auto loaded = hn::LoadU(hn::Rebind<Entry, Floats>(), entries);
  if constexpr (std::is_same_v<Entry, float>) {
    return loaded;
  } else {
    return hn::ConvertTo(Floats(), hn::PromoteTo(hn::RebindToSigned<Floats>(), loaded));
  }
}

HWY_INLINE void store_sum(hn::Vec<Floats> added, const RowSum& sum, Index column) {
  if (sum.base != nullptr) added = hn::Add(added, hn::LoadU(Floats(), sum.base + column));
  hn::StoreU(added, Floats(), sum.out + column);
}

/// Multiplies and adds in float.
template <class Entry>
struct WeightedSum {
  using Tag = Floats;
  static HWY_INLINE hn::Vec<Tag> add(const Entry* entries, float weight, hn::Vec<Tag> total) {
    return hn::MulAdd(load_floats(entries), hn::Set(Tag(), weight), total);
  }
  static HWY_INLINE void store(hn::Vec<Tag> total, const RowSum& sum, Index column) {
    store_sum(total, sum, column);
  }
};

/// Adds bytes in 16-bit lanes, twice as many at a time.
struct SignedSum {
  using Tag = Shorts;
  static HWY_INLINE hn::Vec<Tag> add(const std::int8_t* entries, float sign, hn::Vec<Tag> total) {
    const auto loaded = hn::PromoteTo(Tag(), hn::LoadU(hn::Rebind<std::int8_t, Tag>(), entries));
    return hn::Add(total, hn::Mul(loaded, hn::Set(Tag(), static_cast<std::int16_t>(sign))));
  }
  static HWY_INLINE void store(hn::Vec<Tag> total, const RowSum& sum, Index column) {
    std::array<std::int16_t, vector_padding> shorts;
    hn::StoreU(total, Tag(), shorts.data());
    for (std::size_t lane = 0; lane < hn::Lanes(Tag()); lane += hn::Lanes(Floats())) {
      store_sum(load_floats(&shorts[lane]), sum, column + static_cast<Index>(lane));
    }
  }
};

/// Keeps four vectors of columns in registers while it runs down the rows.
template <class Rule, class Entry>
HWY_INLINE void sum_columns(const Entry* matrix, const RowSum sum) {
  const typename Rule::Tag tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  Index column = sum.from;
  for (; column + (3 * lanes) < sum.length; column += 4 * lanes) {
    auto first = hn::Zero(tag);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (const auto [row, weight] : sum.rows) {
      const Entry* entries = matrix + (row * sum.length) + column;
      first = Rule::add(entries, weight, first);
      second = Rule::add(entries + lanes, weight, second);
      third = Rule::add(entries + (2 * lanes), weight, third);
      fourth = Rule::add(entries + (3 * lanes), weight, fourth);
    }
    Rule::store(first, sum, column);
    Rule::store(second, sum, column + lanes);
    Rule::store(third, sum, column + (2 * lanes));
    Rule::store(fourth, sum, column + (3 * lanes));
  }
  for (; column < sum.length; column += lanes) {
    auto total = hn::Zero(tag);
    for (const auto [row, weight] : sum.rows) {
      total = Rule::add(matrix + (row * sum.length) + column, weight, total);
    }
    Rule::store(total, sum, column);
  }
}

/// The rows lie far apart, so asking for all their starts at once overlaps the cache misses.
template <class Rule, class Entry>
HWY_INLINE void sum_scattered(const Entry* matrix, const RowSum& sum) {
  for (const auto [row, weight] : sum.rows) {
    prefetch_start(matrix + (row * sum.length) + sum.from, sum.length - sum.from);
  }
  sum_columns<Rule>(matrix, sum);
}

void sum_float_rows(const float* matrix, const RowSum& sum) {
  sum_scattered<WeightedSum<float>>(matrix, sum);
}
void sum_byte_rows(const std::int8_t* matrix, const RowSum& sum) {
  sum_scattered<WeightedSum<std::int8_t>>(matrix, sum);
}
void sum_signed_rows(const std::int8_t* matrix, const RowSum& sum) {
  sum_scattered<SignedSum>(matrix, sum);
}

template <class Entry>
HWY_INLINE void add_gram(const Entry* matrix, Index rows, Index length, const float* vector,
                         float* out) {
  constexpr Index batch_size = 16;
  const Floats tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  std::array<WeightedRow, batch_size> batch;
  for (Index first = 0; first < rows; first += batch_size) {
    const Index count = std::min(batch_size, rows - first);
    for (Index row = first; row < first + count; ++row) {
      const Entry* entries = matrix + (row * length);
      auto left = hn::Zero(tag);
      auto right = left;
      for (Index column = 0; column < length; column += 2 * lanes) {
        left = hn::MulAdd(load_floats(entries + column), load_floats(vector + column), left);
        right = hn::MulAdd(load_floats(entries + column + lanes),
                           load_floats(vector + column + lanes), right);
      }
      batch[row - first] = {row, hn::GetLane(hn::SumOfLanes(tag, hn::Add(left, right)))};
    }
    sum_columns<WeightedSum<Entry>>(matrix, {std::span(batch).first(count), length, 0, out, out});
  }
}

void add_byte_gram(const std::int8_t* matrix, Index rows, Index length, const float* vector,
                   float* out) {
  add_gram(matrix, rows, length, vector, out);
}
void add_float_gram(const float* matrix, Index rows, Index length, const float* vector,
                    float* out) {
  add_gram(matrix, rows, length, vector, out);
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(sum_float_rows);
HWY_EXPORT(sum_byte_rows);
HWY_EXPORT(sum_signed_rows);
HWY_EXPORT(add_byte_gram);
HWY_EXPORT(add_float_gram);

void sum_rows(const float* matrix, const RowSum& sum) {
  HWY_DYNAMIC_DISPATCH(sum_float_rows)(matrix, sum);
}
void sum_rows(const std::int8_t* matrix, const RowSum& sum) {
  HWY_DYNAMIC_DISPATCH(sum_byte_rows)(matrix, sum);
}
void sum_signed_rows(const std::int8_t* matrix, const RowSum& sum) {
  HWY_DYNAMIC_DISPATCH(sum_signed_rows)(matrix, sum);
}
void add_gram_product(const std::int8_t* matrix, Index rows, Index length, const float* vector,
                      float* out) {
  HWY_DYNAMIC_DISPATCH(add_byte_gram)(matrix, rows, length, vector, out);
}
void add_gram_product(const float* matrix, Index rows, Index length, const float* vector,
                      float* out) {
  HWY_DYNAMIC_DISPATCH(add_float_gram)(matrix, rows, length, vector, out);
}

}  // namespace planted
#endif
