#include "tensor/survey.hpp"

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/fibres.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

struct alignas(64) SurveyTask {
  StandardSums sums;
  double largest = 0;
  std::vector<float> values;
  std::vector<float> column_counts;
  std::vector<float> column_widths;
  std::vector<std::pair<float, float>> rows;  ///< Count and widths.
};

/// Short fibres are taken several at a time, unless their gains differ.
Tiling tiling_for(const Geometry& geometry, const Standard& standard) {
  constexpr Index short_row = 256;
  constexpr Index longest_row = 65536;
  Tiling tiling(geometry);
  if (standard.mirrored || standard.whitens()) return tiling;
  while (tiling.length < short_row && tiling.inner_modes + 1 < geometry.order()) {
    const Tiling wider(geometry, tiling.inner_modes + 1);
    if (wider.length > longest_row) break;
    tiling = wider;
  }
  // Each task's sums per column are added to their slices one by one, which many rows must repay.
  constexpr Index least_band_rows = 64;
  tiling.band_rows = std::max(tiling.band_rows, least_band_rows);
  tiling.bands = divide_up(tiling.rows, tiling.band_rows);
  return tiling;
}

void add_to_slices(const SurveyTask& task, Index first, const Geometry& geometry, int inner_modes,
                   Survey& whole) {
  const int outer_modes = geometry.order() - inner_modes;
  const auto add = [&](const Cell& cell, int from, int to, float count, float widths) {
    for (int place = from; place < to; ++place) {
      const int mode = geometry.stored_mode(place);
      whole.slices[mode][cell[mode]].count += count;
      whole.slices[mode][cell[mode]].widths += widths;
    }
  };
  Cell cell = geometry.cell(first);
  for (Index column = 0; column < std::ssize(task.values) - vector_padding; ++column) {
    add(cell, outer_modes, geometry.order(), task.column_counts[column],
        task.column_widths[column]);
    geometry.next_row(cell, 0);
  }
  cell = geometry.cell(first);
  for (const auto& [count, widths] : task.rows) {
    add(cell, 0, outer_modes, count, widths);
    geometry.next_row(cell, inner_modes);
  }
}

}  // namespace

Survey survey(const Residual& residual, const Standard& standard, const Cutoffs& cutoffs,
              Monitor& monitor) {
  const Geometry& geometry = residual.geometry();
  const Tiling tiling = tiling_for(geometry, standard);
  std::vector<SurveyTask> tasks(tiling.tasks());
  for_each_strip(residual, tiling, monitor, [&](const Strip& strip) {
    SurveyTask& task = tasks[strip.task];
    const Index size = strip.size();
    if (task.rows.empty()) {
      task.values = task.column_counts = task.column_widths = padded_vector(size);
      task.rows.reserve(std::min(tiling.band_rows, tiling.rows));
    }
    task.largest = std::max(task.largest, largest_magnitude(strip.entries));
    standard.apply(strip.first, geometry.contiguous_mode(), strip.entries, task.values.data());
    const StandardSums sums = sum_standard(task.values.data(), size, cutoffs,
                                           task.column_counts.data(), task.column_widths.data());
    task.sums.add(sums);
    task.rows.emplace_back(sums.count, sums.widths);
  });

  Survey whole;
  for (const Index size : geometry.shape()) whole.slices.emplace_back(size);
  for (Index number = 0; number < tiling.tasks(); ++number) {
    const SurveyTask& task = tasks[number];
    const Index first = tiling.first_offset(number);
    if (std::isinf(task.largest)) residual.reject_infinite_entry(first);
    whole.add(task.sums);
    whole.largest = std::max(whole.largest, task.largest);
    add_to_slices(task, first, geometry, tiling.inner_modes, whole);
  }
  return whole;
}

PlainSums plain_survey(const Residual& residual, double centre, double unit, Monitor& monitor) {
  constexpr Index task_size = Index{1} << 17U;
  constexpr Index piece_size = 2048;
  const Index cells = residual.geometry().cells();
  std::vector<PlainSums> tasks(divide_up(cells, task_size));
  parallel_ranges(cells, task_size, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    std::vector<double> scratch;
    PlainSums sums;
    for (Index from = begin; from < end; from += piece_size) {
      sums.add(sum_plain(residual.read(from, std::min(end, from + piece_size), scratch),
                         {centre, 1 / unit, nullptr}));
    }
    tasks[begin / task_size] = sums;
  });
  PlainSums whole;
  for (Index task = 0; task < std::ssize(tasks); ++task) {
    if (std::isinf(tasks[task].largest)) residual.reject_infinite_entry(task * task_size);
    whole.add(tasks[task]);
  }
  return whole;
}

}  // namespace planted
