#include "tensor/residual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "tensor/contraction.hpp"
#include "tensor/survey.hpp"

namespace planted {
namespace {

/// The slices that any of the spikes meets. Few cells lie in one in every mode, and only those need
/// a search of the supports.
class SpikeSlices {
 public:
  SpikeSlices(std::span<const Spike> spikes, const Shape& shape)
      : met_(spikes.empty() ? 0 : shape.size()) {
    for (int mode = 0; mode < std::ssize(met_); ++mode) {
      met_[mode].resize(shape[mode]);
      for (const Spike& spike : spikes) {
        for (const Index index : factor_of(spike.modes, mode).support) met_[mode][index] = 1;
      }
    }
  }

  [[nodiscard]] bool hold(const Cell& cell) const {
    std::size_t modes = 0;
    for (std::size_t mode = 0; mode < met_.size(); ++mode) modes += met_[mode][cell[mode]];
    return modes > 0 && modes == met_.size();
  }

 private:
  std::vector<std::vector<std::uint8_t>> met_;
};

}  // namespace

Residual::Residual(const TensorView& view, std::span<const Spike> subtracted)
    : data_(view.data),
      geometry_(view.shape, view.layout),
      subtracted_(subtracted.begin(), subtracted.end()) {
  require(std::visit([](const auto* data) { return data != nullptr; }, data_),
          "the array's data pointer is null");
  for (const Index size : view.shape) erased_.emplace_back(size);
}

void Residual::subtract(const Spike& spike) { subtracted_.push_back(spike); }

void Residual::hide(std::span<const Factor> factors) {
  Spike unknown{std::numeric_limits<double>::quiet_NaN(), {factors.begin(), factors.end()}};
  for (Factor& factor : unknown.modes) std::ranges::fill(factor.weights, 1);
  subtracted_.push_back(std::move(unknown));
}

void Residual::erase(std::span<const Factor> factors) {
  for (int mode = 0; mode < order(); ++mode) {
    for (const Index index : factor_of(factors, mode).support) {
      erased_[mode][index] = true;
      if (mode == geometry_.contiguous_mode()) erased_columns_.push_back(index);
    }
  }
}

std::vector<Index> Residual::remaining(int mode) const {
  std::vector<Index> indices = every_index(geometry_.shape()[mode]);
  std::erase_if(indices, [&](Index index) { return erased(mode, index); });
  return indices;
}

void Residual::measure(Monitor& monitor) { largest_ = plain_survey(*this, 0, 1, monitor).largest; }

void Residual::reject_infinite_entry(Index from) const {
  for (Index offset = from; offset < geometry_.cells(); ++offset) {
    const Cell cell = geometry_.cell(offset);
    const auto place = std::span(cell).first(order());
    require(!std::isinf(original(cell)), "entry [{}] is infinite; every entry must be finite",
            fmt::join(place, ", "));
  }
  reject("the array changed while it was being read");
}

Run Residual::stored(Index begin, Index end) const {
  return std::visit([&](const auto* data) -> Run { return std::span(data + begin, data + end); },
                    data_);
}

Run Residual::read(Index begin, Index end, std::vector<double>& scratch) const {
  const Run entries = stored(begin, end);
  if (subtracted_.empty() && erased_columns_.empty()) return entries;

  const int along = geometry_.contiguous_mode();
  bool copied = false;
  Cell cell = geometry_.cell(begin);
  for (Index offset = begin; offset < end;) {
    const Index count = std::min(end - offset, geometry_.shape()[along] - cell[along]);
    if (changed_row(cell)) {
      if (!copied) std::visit([&](auto run) { scratch.assign(run.begin(), run.end()); }, entries);
      copied = true;
      change_row(cell, std::span(scratch).subspan(offset - begin, count));
    }
    offset += count;
    cell[along] = 0;
    geometry_.next_row(cell);
  }
  return copied ? Run(std::span<const double>(scratch)) : entries;
}

Run Residual::read_in_row(const Cell& first, Index count, std::vector<double>& scratch) const {
  const Index begin = geometry_.offset(first);
  return changed_row(first) ? read(begin, begin + count, scratch) : stored(begin, begin + count);
}

std::vector<double> Residual::at(std::span<const Cell> cells) const {
  std::vector<double> entries(cells.size());
  const SpikeSlices slices(subtracted_, geometry_.shape());
  parallel_ranges(std::ssize(cells), 1024, [&](Index begin, Index end) {
    // Reading every entry first lets the cache misses overlap.
    std::visit(
        [&](const auto* data) {
          for (Index place = begin; place < end; ++place)
            entries[place] = data[geometry_.offset(cells[place])];
        },
        data_);
    for (Index place = begin; place < end; ++place) {
      if (!slices.hold(cells[place])) continue;
      for (const Spike& spike : subtracted_) {
        const double weight = weight_at(spike.modes, cells[place], order());
        if (weight != 0) entries[place] -= spike.strength * weight;
      }
    }
  });
  return entries;
}

void Residual::prefetch(Index begin, Index end) const {
  // Not std::visit: GCC drops a call that does nothing but prefetch.
  if (const auto* singles = std::get_if<0>(&data_)) {
    prefetch_start(*singles + begin, end - begin);
  } else {
    prefetch_start(std::get<1>(data_) + begin, end - begin);
  }
}

bool Residual::changed_row(const Cell& cell) const {
  return !erased_columns_.empty() || std::ranges::any_of(subtracted_, [&](const Spike& spike) {
    return row_weight(spike, cell) != 0;
  });
}

double Residual::row_weight(const Spike& spike, const Cell& cell) const {
  const double weight = weight_at(spike.modes, cell, order(), geometry_.contiguous_mode());
  return weight == 0 ? 0 : spike.strength * weight;
}

void Residual::change_row(const Cell& first, std::span<double> entries) const {
  const int along = geometry_.contiguous_mode();
  const auto holds = [&](Index column) {
    return column >= first[along] && column - first[along] < std::ssize(entries);
  };
  for (const Spike& spike : subtracted_) {
    const double weight = row_weight(spike, first);
    if (weight == 0) continue;
    const Factor& factor = factor_of(spike.modes, along);
    auto column = std::ranges::lower_bound(factor.support, first[along]);
    for (; column != factor.support.end() && holds(*column); ++column) {
      entries[*column - first[along]] -= weight * factor.weights[column - factor.support.begin()];
    }
  }
  for (const Index column : erased_columns_) {
    if (holds(column)) entries[column - first[along]] = 0;
  }
  for (int mode = 0; mode < order(); ++mode) {
    if (mode != along && erased(mode, first[mode])) std::ranges::fill(entries, 0.0);
  }
}

double Residual::original(const Cell& cell) const {
  return std::visit([&](const auto* data) -> double { return data[geometry_.offset(cell)]; },
                    data_);
}

std::vector<double> Residual::contract(std::span<const Factor> factors, int free_mode,
                                       std::span<const Index> indices) const {
  std::vector<double> result = contract_dense(data_, geometry_, factors, free_mode, indices);
  for (const Spike& spike : subtracted_) {
    const double weight = spike.strength * alignment(spike.modes, factors, order(), free_mode);
    for (std::size_t place = 0; place < indices.size() && weight != 0; ++place) {
      result[place] -= weight * weight_at(factor_of(spike.modes, free_mode), indices[place]);
    }
  }
  return result;
}

}  // namespace planted
