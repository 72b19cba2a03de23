#include "tensor/noise_level.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

constexpr double median_of_unit_magnitude = 0.6744897501960817;

/// For a relative standard error of 1.17 / sqrt(size) = 0.9%.
constexpr Index sample_size = 16384;

/// One number from each of `wanted` equal stretches of [0, count).
std::vector<Index> spread_sample(Index count, Index wanted) {
  if (count <= wanted) return every_index(count);
  RandomStream random({.seed = 0, .purpose = Purpose::sample});
  const double stretch = static_cast<double>(count) / static_cast<double>(wanted);
  std::vector<Index> numbers(wanted);
  for (Index place = 0; place < wanted; ++place) {
    const double position = (static_cast<double>(place) + random.uniform()) * stretch;
    numbers[place] = std::min(count - 1, static_cast<Index>(position));
  }
  return numbers;
}

bool covers(const Spike& spike, const Cell& cell, int order) {
  for (int mode = 0; mode < order; ++mode) {
    if (weight_at(factor_of(spike.modes, mode), cell[mode]) == 0) return false;
  }
  return true;
}

}  // namespace

NoiseSample::NoiseSample(const Residual& residual, bool symmetric) : order_(residual.order()) {
  const Geometry logical(residual.geometry().shape(), Layout::c);
  const Multisets multisets(logical.shape()[0], symmetric ? order_ : 0);
  // At high order a symmetrised entry costs p! reads, so fewer are taken.
  const Index wanted =
      symmetric ? std::clamp<Index>(24 * sample_size / factorial(order_), 2048, sample_size)
                : sample_size;
  const auto numbers = spread_sample(symmetric ? multisets.count(order_) : logical.cells(), wanted);
  cells_.resize(numbers.size());
  magnitudes_.resize(numbers.size());
  std::atomic<bool> all_equal = symmetric;
  parallel_ranges(std::ssize(numbers), 128, [&](Index begin, Index end) {
    // Asking for every entry first lets the cache misses overlap.
    for (Index place = begin; place < end; ++place) {
      Cell& cell = cells_[place];
      cell = symmetric ? multisets.unrank(order_, numbers[place]) : logical.cell(numbers[place]);
      for_each_order(std::span(cell).first(symmetric ? order_ : 0), [&] {
        const Index offset = residual.geometry().offset(cell);
        residual.prefetch(offset, offset + 1);
      });
    }
    bool equal = true;
    for (Index place = begin; place < end; ++place) {
      Cell& cell = cells_[place];
      const double first = residual.original(cell);
      double sum = 0;
      double terms = 0;
      for_each_order(std::span(cell).first(symmetric ? order_ : 0), [&] {
        const double entry = residual.original(cell);
        equal &= std::abs(entry - first) <= 1e-6 * residual.largest();
        sum += entry;
        ++terms;
      });
      magnitudes_[place] = std::abs(sum) / std::sqrt(terms);
    }
    if (!equal) all_equal = false;
  });
  symmetric_data_ = all_equal;
}

double NoiseSample::sigma(std::span<const Spike> spikes) const {
  std::vector<double> outside;
  for (std::size_t place = 0; place < cells_.size(); ++place) {
    const auto in_block = [&](const Spike& spike) { return covers(spike, cells_[place], order_); };
    if (std::ranges::none_of(spikes, in_block)) outside.push_back(magnitudes_[place]);
  }
  if (outside.size() * 4 < magnitudes_.size()) outside = magnitudes_;
  const auto middle = outside.begin() + (std::ssize(outside) / 2);
  std::ranges::nth_element(outside, middle);
  return *middle / median_of_unit_magnitude;
}

double NoiseSample::root_mean_square() const {
  double length = 0;
  for (const double magnitude : magnitudes_) length = std::hypot(length, magnitude);
  return length / std::sqrt(static_cast<double>(magnitudes_.size()));
}

}  // namespace planted
