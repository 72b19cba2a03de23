#include "spike/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/buffer.hpp"
#include "core/distributions.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "spike/power.hpp"
#include "tensor/multisets.hpp"
#include "tensor/rank_scores.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

/// An array of floats in C order, whatever the layout of the one it came from. Missing entries are
/// zero.
class UnitField {
 public:
  UnitField(const Shape& shape, const Standard& standard)
      : geometry_(shape, Layout::c),
        standard_(&standard),
        entries_(allocate_buffer<float>(geometry_.cells())),
        known_(geometry_.cells()) {}

  void read(const Residual& residual, Monitor& monitor) {
    const int along = residual.geometry().contiguous_mode();
    for_each_strip(residual, monitor, [&](const Strip& strip) {
      std::array<float, Tiling::width> values;
      standard_->apply(strip.first, along, strip.entries, values.data());
      Cell cell = strip.first;
      for (const float value : std::span(values).first(strip.size())) {
        known_[geometry_.offset(cell)] = std::isnan(value) ? 0 : 1;
        at(cell) = std::isnan(value) ? 0 : value;
        ++cell[along];
      }
    });
    for (Index offset = 0; offset < geometry_.cells(); ++offset) {
      if (known_[offset] == 0 || (standard_->mirrored && !ascends(geometry_.cell(offset))))
        continue;
      draws_.push_back(offset);
      values_.push_back(entries_.get()[offset]);
    }
  }

  /// Differs between nearly any two arrays, and not between two copies of one.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t sum = 0;
    for (std::size_t place = 0; place < values_.size(); ++place)
      sum += values_[place] > 0.3F ? place : 0;
    return sum;
  }

  /// Replaces the values by the normal scores of their ranks. They are blurred first. That breaks
  /// ties, and keeps a small error in a slice's scale from moving all its ranks past a sharp edge.
  void rank(RandomKey key) {
    constexpr float blur = 0.5;
    std::vector<float> noise(values_.size());
    fill_normal(key, 0, noise);
    Histogram all;
    for (std::size_t place = 0; place < values_.size(); ++place)
      all.add(values_[place] += blur * noise[place]);
    const RankScores scores(all, {});
    for (float& value : values_) value = static_cast<float>(scores(value));
  }

  /// Sets the entries to the values, divided by a number.
  void write(double divisor) {
    parallel_ranges(std::ssize(draws_), 16384, [&](Index begin, Index end) {
      for (Index place = begin; place < end; ++place) {
        if (!standard_->mirrored) {
          entries_.get()[draws_[place]] = static_cast<float>(values_[place] / divisor);
          continue;
        }
        Cell cell = geometry_.cell(draws_[place]);
        const auto entry =
            static_cast<float>(values_[place] / divisor / standard_->mirror_gain(cell));
        for_each_order(std::span(cell).first(geometry_.order()), [&] { at(cell) = entry; });
      }
    });
  }

  /// Adds unit Gaussian noise to the known entries, and scales the sum back to level 1.
  void add_noise(RandomKey key) {
    constexpr Index piece = 4096;
    parallel_ranges(geometry_.cells(), piece, [&](Index begin, Index end) {
      std::array<float, piece> draws;
      fill_normal(key, begin, std::span(draws).first(end - begin));
      for (Index offset = begin; offset < end; ++offset) {
        float& entry = entries_.get()[offset];
        if (known_[offset] != 0)
          entry = (entry + draws[offset - begin]) / std::numbers::sqrt2_v<float>;
      }
    });
  }

  void shuffle(RandomKey key) {
    RandomStream random(key);
    for (Index place = std::ssize(draws_) - 1; place > 0; --place) {
      std::swap(values_[place], values_[random.below(place + 1)]);
    }
  }

  [[nodiscard]] Residual measured(Monitor& monitor) const {
    Residual residual({static_cast<const float*>(entries_.get()), geometry_.shape()});
    residual.measure(monitor);
    return residual;
  }

  /// The length of a spike's unit tensor over the known entries.
  [[nodiscard]] double known_length(const Spike& spike) const {
    double squares = 0;
    for_each_cell(spike.modes, geometry_.order(), no_mode, [&](const Cell& cell, double weight) {
      squares += known_[geometry_.offset(cell)] * weight * weight;
    });
    return std::sqrt(squares);
  }

 private:
  float& at(const Cell& cell) { return entries_.get()[geometry_.offset(cell)]; }

  [[nodiscard]] bool ascends(const Cell& cell) const {
    return std::ranges::is_sorted(std::span(cell).first(geometry_.order()));
  }

  Geometry geometry_;
  const Standard* standard_;
  std::shared_ptr<float> entries_;
  std::vector<std::uint8_t> known_;
  std::vector<Index> draws_;  ///< The offset of one cell for each draw of the noise.
  std::vector<float> values_;
};

}  // namespace

TestedSpike Resampler::find(const Residual& residual, const NoiseModel& noise,
                            const UnitSearch& search) {
  const bool gaussian = judge_->gaussian(noise);
  UnitField field(residual.geometry().shape(), noise.standard);
  field.read(residual, *monitor_);
  // The level holds on average over the draws, so different arrays must not share them.
  const std::uint64_t seed = options_->seed ^ (field.fingerprint() << 20U);
  if (!gaussian) field.rank({seed, Purpose::sample});
  const double level = gaussian ? std::sqrt(noise.mean_square) : 1;
  const double cautious_level = level * std::sqrt(variance_factor_);
  field.write(cautious_level);
  TestedSpike tested{
      .spike = {}, .log_p_value = 0, .null = gaussian ? Null::gaussian : Null::ranks};

  if (options_->test == SignificanceTest::holdout) {
    field.add_noise({seed, Purpose::split, ++spikes_tested_});
    tested.spike = search(field.measured(*monitor_)).spike;
    const auto value = [&] {
      return value_at(gradient_of(field.measured(*monitor_)), tested.spike.modes);
    };
    const double seen = value();
    field.write(cautious_level);
    const double held_out = ((std::numbers::sqrt2 * value()) - seen) * (seen < 0 ? -1 : 1);
    const double length = field.known_length(tested.spike);
    if (length > 0) tested.log_p_value = log_normal_tail(held_out / length);
  } else {
    const RankedSpike found = search(field.measured(*monitor_));
    tested.spike = found.spike;
    while (std::ssize(shuffled_ranks_) < options_->permutations && !monitor_->should_stop()) {
      field.shuffle({seed, Purpose::shuffle, static_cast<std::uint32_t>(shuffled_ranks_.size())});
      field.write(level);
      const double rank = search(field.measured(*monitor_)).rank;
      // A search that was cut short would flatter the spike.
      if (!monitor_->should_stop()) shuffled_ranks_.push_back(rank);
    }
    const auto as_good =
        std::ranges::count_if(shuffled_ranks_, [&](double rank) { return rank <= found.rank; });
    tested.log_p_value = std::log(static_cast<double>(as_good + 1) /
                                  static_cast<double>(shuffled_ranks_.size() + 1));
  }
  tested.spike.strength *= noise.standard.unit;
  tested.spike = noise.standard.restored(tested.spike);
  return tested;
}

}  // namespace planted
