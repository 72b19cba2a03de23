#include "spike/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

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
  UnitField(const Shape& shape, const Standard& standard, double shrink)
      : geometry_(shape, Layout::c),
        standard_(&standard),
        shrink_(shrink),
        entries_(allocate_buffer<float>(geometry_.cells())),
        known_(geometry_.cells()) {}

  /// Standard values, or else their normal scores.
  void read(const Residual& residual, const std::optional<RankScores>& scores, double unit,
            std::uint64_t seed, Monitor& monitor) {
    const int along = residual.geometry().contiguous_mode();
    for_each_strip(residual, monitor, [&](const Strip& strip) {
      std::array<float, Tiling::width> values;
      standard_->apply(strip.first, along, strip.entries, values.data());
      Cell cell = strip.first;
      for (const float value : std::span(values).first(strip.size())) {
        if (!std::isnan(value)) {
          RandomStream random(
              {seed, Purpose::shuffle, static_cast<std::uint32_t>(first_copy(cell))});
          const double score = scores ? scores->untied(value, random.uniform()) : value / unit;
          known_[geometry_.offset(cell)] = 1;
          at(cell) = static_cast<float>(score / shrink_ / standard_->mirror_gain(cell));
        }
        ++cell[along];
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
    if (draws_.empty()) list_draws();
    RandomStream random(key);
    for (Index place = std::ssize(draws_) - 1; place > 0; --place) {
      std::swap(values_[place], values_[random.below(place + 1)]);
    }
    for (std::size_t place = 0; place < draws_.size(); ++place) {
      if (!standard_->mirrored) {
        entries_.get()[draws_[place]] = values_[place];
        continue;
      }
      Cell cell = geometry_.cell(draws_[place]);
      const auto entry = static_cast<float>(values_[place] / standard_->mirror_gain(cell));
      for_each_order(std::span(cell).first(geometry_.order()), [&] { at(cell) = entry; });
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

  /// The offset of the first cell that holds the same draw.
  [[nodiscard]] Index first_copy(Cell cell) const {
    if (standard_->mirrored) std::stable_sort(cell.begin(), cell.begin() + geometry_.order());
    return geometry_.offset(cell);
  }

  void list_draws() {
    for (Index offset = 0; offset < geometry_.cells(); ++offset) {
      const Cell cell = geometry_.cell(offset);
      if (known_[offset] == 0 || first_copy(cell) != offset) continue;
      draws_.push_back(offset);
      values_.push_back(static_cast<float>(at(cell) * shrink_ * standard_->mirror_gain(cell)));
    }
  }

  Geometry geometry_;
  const Standard* standard_;
  double shrink_;  ///< Makes up for a dependence between entries, which shuffling ends.
  std::shared_ptr<float> entries_;
  std::vector<std::uint8_t> known_;
  std::vector<Index> draws_;
  std::vector<float> values_;
};

}  // namespace

TestedSpike Resampler::find(const Residual& residual, const NoiseModel& noise,
                            const UnitSearch& search) {
  const bool gaussian = judge_->gaussian(noise);
  const double unit = std::sqrt(noise.mean_square);
  std::optional<RankScores> scores;
  const Standard standard = noise.for_ranks();
  const Histogram values = histogram_of(residual, standard, *monitor_);
  if (!gaussian) scores.emplace(values, Histogram());
  // The level holds on average over the draws, so different arrays must not share them.
  const std::uint64_t seed = options_->seed +
                             (static_cast<std::uint64_t>(values.negative()) << 32U) +
                             (static_cast<std::uint64_t>(values[Histogram::bin_of(0)]) << 16U);
  const auto fresh_field = [&] {
    UnitField field(residual.geometry().shape(), standard, std::sqrt(variance_factor_));
    field.read(residual, scores, unit, seed, *monitor_);
    return field;
  };
  UnitField field = fresh_field();
  TestedSpike tested{
      .spike = {}, .log_p_value = 0, .null = gaussian ? Null::gaussian : Null::ranks};

  if (options_->test == SignificanceTest::holdout) {
    UnitField first = fresh_field();
    first.add_noise({seed, Purpose::split, ++spikes_tested_});
    tested.spike = search(first.measured(*monitor_)).spike;
    const auto value_in = [&](const UnitField& copy) {
      return value_at(gradient_of(copy.measured(*monitor_)), tested.spike.modes);
    };
    const double seen = value_in(first);
    const double held_out = ((std::numbers::sqrt2 * value_in(field)) - seen) * (seen < 0 ? -1 : 1);
    const double length = field.known_length(tested.spike);
    if (length > 0) tested.log_p_value = log_normal_tail(held_out / length);
  } else {
    const RankedSpike found = search(field.measured(*monitor_));
    tested.spike = found.spike;
    while (std::ssize(shuffled_ranks_) < options_->permutations && !monitor_->should_stop()) {
      field.shuffle(
          {seed + 1, Purpose::shuffle, static_cast<std::uint32_t>(shuffled_ranks_.size())});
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
