#include "spike/workspace.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/rank_scores.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

/// In standard deviations. Drawing in from here costs 1% of the precision on Gaussian noise.
constexpr double usual_knee = 1.5;

/// Beyond the knee, grows as the normal scores of a power-law tail do. Unlike clipping, it keeps
/// the order of large values, by which a small block stands out.
double drawn_in(double value, double knee) {
  constexpr double furthest = 60;  // Beyond, one entry could outweigh a block.
  const double magnitude = std::abs(value);
  if (magnitude <= knee) return value;
  return std::copysign(knee * std::sqrt(1 + (2 * std::log(std::min(magnitude / knee, furthest)))),
                       value);
}

/// The standard deviation of a Gaussian whose tails are as heavy as those of the values, once drawn
/// in. Rare counts reach far further than their own deviation suggests.
double tail_level(const Histogram& values, double bias) {
  const RankScores scores(values, {});
  double level = 0;
  for (int bin = 0; bin < Histogram::bins; ++bin) {
    const double value = Histogram::middle_of(bin);
    const double score = scores(static_cast<float>(value));
    if (std::abs(score) > 1.2 && (std::abs(score) < 2.6 || level == 0)) {
      level = std::max(level, (drawn_in(value, usual_knee) - bias) / score);
    }
  }
  return level;
}

/// A symmetric spike stays so only if every mode has the same gains.
void share_gains(Standard& standard) {
  if (!standard.whitens()) return;
  std::vector<double> shared(standard.slice_gains[0].size(), 1);
  for (const std::vector<double>& gains : standard.slice_gains) {
    std::ranges::transform(shared, gains, shared.begin(), [&](double product, double gain) {
      return product * std::pow(gain, 1.0 / standard.order);
    });
  }
  std::ranges::fill(standard.slice_gains, shared);
}

bool same_block(const Spike& first, const Spike& second) {
  return std::ranges::equal(first.modes, second.modes, {}, &Factor::support, &Factor::support);
}

}  // namespace

Workspace::Workspace(const TensorView& data, Index missing, const Decomposition& fit,
                     const NoiseModel& noise, bool tamed, Monitor& monitor)
    : data_(data),
      source_(data),
      standard_(noise.standard),
      tamed_(tamed),
      follows_(tamed || missing > 0),
      sigma_(noise.standard.unit),
      entry_unit_(sigma_ / standard_.usual_mirror_gain()),
      array_{data, nullptr} {
  standard_.centre = fit.offset;
  if (!tamed) standard_.slice_gains.clear();
  if (!fit.spikes.empty() && fit.spikes[0].modes.size() == 1) share_gains(standard_);
  if (!follows_ && fit.offset == 0) return;
  if (tamed) measure_taming(Residual(data, fit.spikes), monitor);
  std::visit([&](const auto* entries) { fill(entries, monitor); }, data.data);
  follow(brought_in(fit.spikes));
}

void Workspace::measure_taming(const Residual& residual, Monitor& monitor) {
  using Moments = std::array<double, 3>;
  std::vector<Moments> parts(Tiling(residual.geometry()).tasks());
  std::vector<Histogram> histograms(thread_count());
  for_each_strip(residual, monitor, [&](const Strip& strip) {
    Histogram& mine = histograms[thread_slot()];
    std::array<float, Tiling::width> values;
    standard_.apply(strip.first, residual.geometry().contiguous_mode(), strip.entries,
                    values.data());
    Moments moments = parts[strip.task];
    for (const float value : std::span(values).first(strip.size())) {
      if (std::isnan(value)) continue;
      mine.add(value);
      const double drawn = drawn_in(value, usual_knee);
      moments = {moments[0] + 1, moments[1] + drawn, moments[2] + (drawn * drawn)};
    }
    parts[strip.task] = moments;
  });
  Moments whole{};
  for (const Moments& part : parts) std::ranges::transform(whole, part, whole.begin(), std::plus());
  if (whole[2] == 0) return;
  bias_ = whole[1] / whole[0];
  for (std::size_t part = 1; part < histograms.size(); ++part) histograms[0].add(histograms[part]);
  const double deviation = std::sqrt(std::max(1e-6, (whole[2] / whole[0]) - (bias_ * bias_)));
  sigma_ *= std::max(deviation, tail_level(histograms[0], bias_));
}

double Workspace::entry_for(double given, double gain, double fitted, double knee) const {
  const double entry = (given - standard_.centre) * gain;
  if (std::isnan(entry)) return fitted;
  if (!tamed_) return entry;
  const double distance = (entry - fitted) / entry_unit_;
  // Even a bounded pull can drag a small block's weights onto one wild entry.
  constexpr double wild_knees = 8;
  const bool wild =
      std::abs(distance) > wild_knees * knee && std::abs(entry) > 2 * std::abs(fitted);
  if (wild && fitted != 0) return fitted;
  return fitted + (entry_unit_ * (drawn_in(distance, knee) - bias_));
}

template <class Entry>
void Workspace::fill(const Entry* data, Monitor& monitor) {
  const auto copy = allocate_buffer<Entry>(data_.geometry().cells());
  const int along = data_.geometry().contiguous_mode();
  for_each_strip(data_, monitor, [&](const Strip& strip) {
    const double row_gain = standard_.slice_gain(strip.first, along);
    const double* const gains =
        standard_.whitens() ? &standard_.slice_gains[along][strip.first[along]] : nullptr;
    for (Index place = 0, size = strip.size(); place < size; ++place) {
      const double gain = gains == nullptr ? 1 : row_gain * gains[place];
      copy.get()[strip.offset + place] =
          static_cast<Entry>(entry_for(data[strip.offset + place], gain, 0, usual_knee));
    }
  });
  entries_ = copy.get();
  array_.view.data = static_cast<const Entry*>(copy.get());
  array_.storage = copy;
}

std::vector<Spike> Workspace::brought_in(std::vector<Spike> spikes) const {
  for (Spike& spike : spikes) spike = standard_.whitened(spike);
  return spikes;
}

/// While a block is far from fitted, most of it would be taken for outliers.
double Workspace::knee_for(const Spike& block, std::span<const Spike> spikes) const {
  constexpr Index sample = 256;
  if (!tamed_) return usual_knee;
  Shape shape;
  for (int mode = 0; mode < data_.order(); ++mode) {
    shape.push_back(std::ssize(factor_of(block.modes, mode).support));
  }
  std::vector<double> distances;
  for (Cell cell : sample_cells(shape, sample)) {
    for (int mode = 0; mode < data_.order(); ++mode) {
      cell[mode] = factor_of(block.modes, mode).support[cell[mode]];
    }
    double distance = (data_.original(cell) - standard_.centre) * standard_.slice_gain(cell);
    for (const Spike& spike : spikes)
      distance -= spike.strength * weight_at(spike.modes, cell, data_.order());
    distances.push_back(distance / entry_unit_);
  }
  // A sample's own scatter must not move the knee, or the fit would never settle.
  return usual_knee * std::max(1.0, robust_deviation(distances) - 0.5);
}

template <class Entry>
void Workspace::rewrite(const Entry* data, const Spike& block, std::span<const Spike> spikes) {
  const Geometry& geometry = data_.geometry();
  const int along = geometry.contiguous_mode();
  const std::vector<Index>& columns = factor_of(block.modes, along).support;
  std::vector<std::vector<double>> column_weights;
  for (const Spike& spike : spikes) {
    column_weights.push_back(weights_on(factor_of(spike.modes, along), columns));
  }
  const double knee = knee_for(block, spikes);
  std::vector<std::vector<double>> scratch(most_block_tasks);
  for_each_block_row(geometry, block.modes, [&](Index task, const Cell& cell, double /*weight*/) {
    const Index offset = geometry.offset(cell);
    const auto missing = [&](Index column) { return std::isnan(data[offset + column]); };
    if (!tamed_ && std::ranges::none_of(columns, missing)) return;
    std::vector<double>& fitted = scratch[task];
    fitted.assign(columns.size(), 0);
    for (std::size_t number = 0; number < spikes.size(); ++number) {
      const double weight =
          spikes[number].strength * weight_at(spikes[number].modes, cell, geometry.order(), along);
      for (std::size_t at = 0; at < columns.size() && weight != 0; ++at) {
        fitted[at] += weight * column_weights[number][at];
      }
    }
    const double row_gain = standard_.slice_gain(cell, along);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const double gain =
          standard_.whitens() ? row_gain * standard_.slice_gains[along][columns[at]] : 1;
      static_cast<Entry*>(entries_)[offset + columns[at]] =
          static_cast<Entry>(entry_for(data[offset + columns[at]], gain, fitted[at], knee));
    }
  });
}

void Workspace::follow(std::span<const Spike> spikes) {
  if (!follows_) return;
  std::vector<Spike> blocks = std::exchange(followed_, {spikes.begin(), spikes.end()});
  blocks.insert(blocks.end(), spikes.begin(), spikes.end());
  for (auto block = blocks.begin(); block != blocks.end(); ++block) {
    const auto same = [&](const Spike& other) { return same_block(*block, other); };
    if (std::any_of(block + 1, blocks.end(), same)) continue;
    std::visit([&](const auto* entries) { rewrite(entries, *block, spikes); }, source_.data);
  }
}

}  // namespace planted
