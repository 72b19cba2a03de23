#include "pca/scan_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pca/scan_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace planted::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Calls visit(place, summand) for each summand above the level, which the visits may raise.
template <class Visit>
HWY_INLINE void visit_above(std::span<const double> entries, const double* caps,
                            const double& level, Visit visit) {
  const hn::ScalableTag<double> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const auto visit_singly = [&](Index begin, Index end) {
    for (Index place = begin; place < end; ++place) {
      const double value = std::abs(entries[place]) * caps[place];
      if (value > level) visit(place, value);
    }
  };
  Index at = 0;
  for (; at + (2 * lanes) <= std::ssize(entries); at += 2 * lanes) {
    const auto first = hn::Mul(hn::LoadU(tag, &entries[at]), hn::LoadU(tag, caps + at));
    const auto second =
        hn::Mul(hn::LoadU(tag, &entries[at + lanes]), hn::LoadU(tag, caps + at + lanes));
    if (!hn::AllFalse(tag, hn::Gt(hn::Max(hn::Abs(first), hn::Abs(second)), hn::Set(tag, level))))
      visit_singly(at, at + (2 * lanes));
  }
  visit_singly(at, std::ssize(entries));
}

double sum_largest(std::span<double> entries, const double* caps, std::span<Summand> largest) {
  // Zeroing the entries that are listed keeps the scan from listing them twice.
  thread_local std::vector<Summand> set_aside;
  set_aside.clear();
  for (auto& [value, place] : largest) {
    value = std::abs(entries[place]) * caps[place];
    set_aside.push_back({std::exchange(entries[place], 0), place});
  }
  std::ranges::sort(largest, std::greater(), &Summand::value);
  visit_above(entries, caps, largest.back().value, [&](Index place, double value) {
    std::size_t at = largest.size() - 1;
    for (; at > 0 && largest[at - 1].value < value; --at) largest[at] = largest[at - 1];
    largest[at] = {value, place};
  });
  for (const auto& [entry, place] : set_aside) entries[place] = entry;
  double sum = 0;
  for (const Summand& summand : largest) sum += summand.value;
  return sum;
}

void mark_above(std::span<const double> entries, const double* caps, double level, char* marks) {
  visit_above(entries, caps, level, [marks](Index place, double /*value*/) { marks[place] = 1; });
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

HWY_EXPORT(sum_largest);
HWY_EXPORT(mark_above);
HWY_EXPORT(raise_to_magnitudes);

double sum_largest(std::span<double> entries, const double* caps, std::span<Summand> largest) {
  return HWY_DYNAMIC_DISPATCH(sum_largest)(entries, caps, largest);
}
void mark_above(std::span<const double> entries, const double* caps, double level, char* marks) {
  HWY_DYNAMIC_DISPATCH(mark_above)(entries, caps, level, marks);
}
void raise_to_magnitudes(const float* matrix, Index rows, Index columns, float* row_records,
                         float* column_records) {
  HWY_DYNAMIC_DISPATCH(raise_to_magnitudes)(matrix, rows, columns, row_records, column_records);
}

}  // namespace planted
#endif
