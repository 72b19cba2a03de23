#include "pca/scan_kernels.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pca/scan_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

Index next_above(const double* entries, const double* caps, double level, Index begin, Index end) {
  const hn::ScalableTag<double> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const auto levels = hn::Set(tag, level);
  Index at = begin;
  for (; at + lanes <= end; at += lanes) {
    const auto above =
        hn::Gt(hn::Mul(hn::Abs(hn::LoadU(tag, entries + at)), hn::LoadU(tag, caps + at)), levels);
    if (!hn::AllFalse(tag, above)) return at + hn::FindFirstTrue(tag, above);
  }
  while (at < end && !(std::abs(entries[at]) * caps[at] > level)) ++at;
  return at;
}

void raise_to_magnitudes(const float* matrix, Index rows, Index columns, float* row_records,
                         float* column_records) {
  const hn::ScalableTag<float> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  for (Index column = 0; column < columns; ++column) {
    const float* entries = matrix + (column * rows);
    auto largest = hn::Zero(tag);
    Index row = 0;
    for (; row + lanes <= rows; row += lanes) {
      const auto magnitudes = hn::Abs(hn::LoadU(tag, entries + row));
      largest = hn::Max(largest, magnitudes);
      hn::StoreU(hn::Max(magnitudes, hn::LoadU(tag, row_records + row)), tag, row_records + row);
    }
    float record = hn::GetLane(hn::MaxOfLanes(tag, largest));
    for (; row < rows; ++row) {
      record = std::max(record, std::abs(entries[row]));
      row_records[row] = std::max(row_records[row], std::abs(entries[row]));
    }
    column_records[column] = std::max(column_records[column], record);
  }
}

}  // namespace
}  // namespace planted::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace planted {

HWY_EXPORT(next_above);
HWY_EXPORT(raise_to_magnitudes);

Index next_above(const double* entries, const double* caps, double level, Index begin, Index end) {
  return HWY_DYNAMIC_DISPATCH(next_above)(entries, caps, level, begin, end);
}
void raise_to_magnitudes(const float* matrix, Index rows, Index columns, float* row_records,
                         float* column_records) {
  HWY_DYNAMIC_DISPATCH(raise_to_magnitudes)(matrix, rows, columns, row_records, column_records);
}

}  // namespace planted
#endif
