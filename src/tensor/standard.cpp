#include "tensor/standard.hpp"

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "tensor/multisets.hpp"
#include "tensor/survey_kernels.hpp"

namespace planted {
namespace {

Spike reweighted(Spike spike, const Standard& standard, double power) {
  if (!standard.whitens()) return spike;
  for (std::size_t mode = 0; mode < spike.modes.size(); ++mode) {
    Factor& factor = spike.modes[mode];
    std::vector<double> weights = factor.weights;
    double squares = 0;
    for (std::size_t at = 0; at < weights.size(); ++at) {
      const double gain = standard.slice_gains[mode][factor.support[at]];
      weights[at] = std::isnan(gain) ? 0 : weights[at] * std::pow(gain, power);
      squares += weights[at] * weights[at];
    }
    const double length = std::sqrt(squares);
    spike.strength *= std::pow(length, standard.order / std::ssize(spike.modes));
    if (length > 0) {
      std::ranges::transform(weights, factor.weights.begin(),
                             [&](double weight) { return weight / length; });
    }
  }
  return spike;
}

}  // namespace

double Standard::slice_gain(const Cell& cell, int skipped_mode) const {
  double gain = 1;
  for (int mode = 0; mode < std::ssize(slice_gains); ++mode) {
    if (mode != skipped_mode) gain *= slice_gains[mode][cell[mode]];
  }
  return gain;
}

double Standard::mirror_gain(const Cell& cell) const {
  return mirrored ? std::sqrt(static_cast<double>(orderings(std::span(cell).first(order)))) : 1;
}

double Standard::usual_mirror_gain() const {
  return mirrored ? std::sqrt(static_cast<double>(factorial(order))) : 1;
}

void Standard::apply(const Cell& first, int along, Run entries, float* out) const {
  Cell cell = first;
  cell[along] = -1;
  const double usual = mirror_gain(cell);
  standardise(entries,
              {.centre = centre,
               .gain = slice_gain(first, along) * usual / unit,
               .column_gains = whitens() ? &slice_gains[along][first[along]] : nullptr},
              out);
  if (!mirrored) return;
  const Index count = std::visit([](auto run) { return std::ssize(run); }, entries);
  for (int mode = 0; mode < order; ++mode) {
    const Index place = cell[mode] - first[along];
    const bool seen = std::count(cell.begin(), cell.begin() + mode, cell[mode]) > 0;
    if (seen || place < 0 || place >= count) continue;
    Cell repeating = cell;
    repeating[along] = cell[mode];
    out[place] *= static_cast<float>(mirror_gain(repeating) / usual);
  }
}

Spike Standard::whitened(Spike spike) const { return reweighted(std::move(spike), *this, 1); }

Spike Standard::restored(Spike spike) const { return reweighted(std::move(spike), *this, -1); }

}  // namespace planted
