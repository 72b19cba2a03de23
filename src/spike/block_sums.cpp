#include "spike/block_sums.hpp"

#include <optional>

#include "tensor/strips.hpp"

namespace planted {
namespace {

struct BlockEntry {
  Cell cell;
  float value;    ///< Standard.
  double weight;  ///< The spike's.
};

/// Calls visit(task, entry) for the known entries of a block.
template <class Visit>
void for_each_entry(const Residual& residual, const Standard& standard,
                    std::span<const Factor> factors, const Visit& visit) {
  const int along = residual.geometry().contiguous_mode();
  const Factor& columns = factor_of(factors, along);
  const Index left = columns.support.front();
  const Index span = columns.support.back() - left + 1;
  std::vector<std::vector<double>> scratch(most_block_tasks);
  std::vector<std::vector<float>> values(most_block_tasks);
  for_each_block_row(residual.geometry(), factors, [&](Index task, Cell cell, double weight) {
    cell[along] = left;
    values[task].resize(span);
    standard.apply(cell, along, residual.read_in_row(cell, span, scratch[task]),
                   values[task].data());
    for (std::size_t at = 0; at < columns.support.size(); ++at) {
      cell[along] = columns.support[at];
      const float value = values[task][cell[along] - left];
      if (!std::isnan(value)) visit(task, BlockEntry{cell, value, weight * columns.weights[at]});
    }
  });
}

}  // namespace

BlockReader::BlockReader(const Residual& residual, const NoiseModel& noise, const Spike& spike)
    : residual_(&residual),
      standard_(noise.for_ranks()),
      mean_((noise.standard.centre - standard_.centre) / standard_.unit),
      factors_(standard_.whitened(spike).modes) {}

Histogram BlockReader::histogram() const {
  std::vector<std::optional<Histogram>> parts(most_block_tasks);
  for_each_entry(*residual_, standard_, factors_, [&](Index task, const BlockEntry& entry) {
    (parts[task] ? *parts[task] : parts[task].emplace()).add(entry.value);
  });
  Histogram whole;
  for (const auto& part : parts) {
    if (part) whole.add(*part);
  }
  return whole;
}

BlockSums BlockReader::sum(const std::function<double(float)>& score, double furthest_value) const {
  std::vector<BlockSums> parts(most_block_tasks);
  for_each_entry(*residual_, standard_, factors_, [&](Index task, const BlockEntry& entry) {
    // A symmetric array's cells share their draws.
    const double part = 1 / standard_.mirror_gain(entry.cell);
    const double scored = part * score(entry.value);
    const double value =
        (part * std::clamp<double>(entry.value, -furthest_value, furthest_value)) - mean_;
    BlockSums& sums = parts[task];
    sums.free.add(entry.weight, scored);
    sums.flat.add(entry.weight < 0 ? -1 : 1, scored);
    sums.linear.add(entry.weight, value);
    sums.draws += part * part;
    sums.squared_scores += scored * scored;
    sums.squared_values += value * value;
  });
  for (std::size_t task = 1; task < parts.size(); ++task) parts[0].add(parts[task]);
  return parts[0];
}

double BlockReader::mean_misfit(int mode) const {
  using Moments = std::array<double, 3>;
  const std::vector<Index>& slices = factor_of(factors_, mode).support;
  std::vector<std::vector<Moments>> parts(most_block_tasks, std::vector<Moments>(slices.size()));
  for_each_entry(*residual_, standard_, factors_, [&](Index task, const BlockEntry& entry) {
    Moments& slice =
        parts[task][std::ranges::lower_bound(slices, entry.cell[mode]) - slices.begin()];
    slice[0] += entry.weight * entry.value;
    slice[1] += entry.weight * entry.weight;
    slice[2] += static_cast<double>(entry.value) * entry.value;
  });
  double misfit = 0;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    Moments slice{};
    for (const auto& part : parts)
      std::ranges::transform(slice, part[at], slice.begin(), std::plus());
    misfit += slice[0] == 0 ? 1 : 1 - (slice[0] * slice[0] / slice[1] / slice[2]);
  }
  return std::max(1e-14, misfit / static_cast<double>(slices.size()));
}

}  // namespace planted
