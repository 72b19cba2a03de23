#pragma once

#include <vector>

#include "tensor/entry_kernels.hpp"
#include "tensor/geometry.hpp"

namespace planted {

/// Takes the noise in every cell to one scale: (entry - centre) * gain / unit.
struct Standard {
  int order = 0;
  double centre = 0;
  double unit = 1;
  /// The array is symmetric. An entry then counts as the mean of an unsymmetrised array over the
  /// orders of its indices, and its gain makes up for that.
  bool mirrored = false;
  /// Per mode and index, one over the slice's scale; NaN for a slice that holds no noise. Empty if
  /// the slices share a scale.
  std::vector<std::vector<double>> slice_gains = {};

  [[nodiscard]] bool whitens() const { return !slice_gains.empty(); }
  /// The product of a cell's slice gains, but for one mode's.
  [[nodiscard]] double slice_gain(const Cell& cell, int skipped_mode = no_mode) const;
  /// The root of the number of cells that hold this cell's draw.
  [[nodiscard]] double mirror_gain(const Cell& cell) const;
  /// The same for a cell whose indices all differ.
  [[nodiscard]] double usual_mirror_gain() const;

  [[nodiscard]] double at(const Cell& cell, double entry) const {
    return (entry - centre) / unit * slice_gain(cell) * mirror_gain(cell);
  }
  /// For consecutive entries along a mode. Magnitudes stop at 1e17, so that their squares fit.
  void apply(const Cell& first, int along, Run entries, float* out) const;

  /// The same spike in the array whose entries are multiplied by their slice gains, and back.
  [[nodiscard]] Spike whitened(Spike spike) const;
  [[nodiscard]] Spike restored(Spike spike) const;
};

}  // namespace planted
