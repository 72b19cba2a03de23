#include "tensor/transpose.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/transpose.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class Entry>
void transpose_entries(Patch<const Entry> from, Index rows, Index columns, Patch<Entry> to) {
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row) {
      to.corner[(column * to.stride) + row] = from.corner[(row * from.stride) + column];
    }
  }
}

template <class Entry>
constexpr Index tile_side = 16 / sizeof(Entry);

template <class Entry>
HWY_INLINE void transpose_tile(Patch<const Entry> from, Patch<Entry> to) {
  constexpr Index side = tile_side<Entry>;
#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE || HWY_TARGET == HWY_SVE_256 || \
    HWY_TARGET == HWY_SVE2_128
  transpose_entries(from, side, side, to);  // These targets cannot interleave an array of vectors.
#else
  const hn::Full128<Entry> tag;
  std::array<hn::Vec<decltype(tag)>, side> rows;
  for (Index row = 0; row < side; ++row) {
    rows[row] = hn::LoadU(tag, from.corner + (row * from.stride));
  }
  // A perfect shuffle of the two halves, repeated log2(side) times, is a transpose.
#pragma GCC unroll 4
  for (Index round = 1; round < side; round *= 2) {
    const auto before = rows;
    for (Index row = 0; row < side / 2; ++row) {
      rows[2 * row] = hn::InterleaveLower(tag, before[row], before[row + (side / 2)]);
      rows[(2 * row) + 1] = hn::InterleaveUpper(tag, before[row], before[row + (side / 2)]);
    }
  }
  for (Index row = 0; row < side; ++row) hn::StoreU(rows[row], tag, to.corner + (row * to.stride));
#endif
}

template <class Entry>
void transpose_patch(Patch<const Entry> from, Index rows, Index columns, Patch<Entry> to) {
  constexpr Index side = tile_side<Entry>;
  if (rows < side || columns < side) return transpose_entries(from, rows, columns, to);
  // The last tile of each direction steps back to overlap its neighbour.
  for (Index left = 0; left < columns; left += side) {
    const Index column = std::min(left, columns - side);
    for (Index top = 0; top < rows; top += side) {
      const Index row = std::min(top, rows - side);
      transpose_tile<Entry>({from.corner + (row * from.stride) + column, from.stride},
                            {to.corner + (column * to.stride) + row, to.stride});
    }
  }
}

void transpose_bytes(Patch<const std::int8_t> from, Index rows, Index columns,
                     Patch<std::int8_t> to) {
  transpose_patch(from, rows, columns, to);
}
void transpose_floats(Patch<const float> from, Index rows, Index columns, Patch<float> to) {
  transpose_patch(from, rows, columns, to);
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(transpose_bytes);
HWY_EXPORT(transpose_floats);

void transpose(Patch<const std::int8_t> from, Index rows, Index columns, Patch<std::int8_t> to) {
  HWY_DYNAMIC_DISPATCH(transpose_bytes)(from, rows, columns, to);
}
void transpose(Patch<const float> from, Index rows, Index columns, Patch<float> to) {
  HWY_DYNAMIC_DISPATCH(transpose_floats)(from, rows, columns, to);
}

}  // namespace planted
#endif
