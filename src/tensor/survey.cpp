#include "tensor/survey.hpp"

#include <algorithm>
#include <cmath>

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

void add_to_slices(const SurveyTask& task, Cell cell, const Geometry& geometry, Survey& whole) {
  const auto add = [&](int mode, Index index, float count, float widths) {
    whole.slices[mode][index].count += count;
    whole.slices[mode][index].widths += widths;
  };
  const int along = geometry.contiguous_mode();
  for (Index column = 0; column < std::ssize(task.values) - vector_padding; ++column) {
    add(along, cell[along] + column, task.column_counts[column], task.column_widths[column]);
  }
  for (const auto& [count, widths] : task.rows) {
    for (int place = 0; place < geometry.order() - 1; ++place) {
      add(geometry.stored_mode(place), cell[geometry.stored_mode(place)], count, widths);
    }
    geometry.next_row(cell);
  }
}

}  // namespace

Survey survey(const Residual& residual, const Standard& standard, const Cutoffs& cutoffs,
              Monitor& monitor) {
  const Geometry& geometry = residual.geometry();
  const Tiling tiling(geometry);
  std::vector<SurveyTask> tasks(tiling.tasks());
  for_each_strip(residual, monitor, [&](const Strip& strip) {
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
    add_to_slices(task, geometry.cell(first), geometry, whole);
  }
  return whole;
}

}  // namespace planted
