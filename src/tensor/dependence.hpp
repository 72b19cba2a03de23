#pragma once

#include "tensor/residual.hpp"
#include "tensor/standard.hpp"

namespace planted {

/// How far an array's typical entries are from independent, judged from a sample of rectangles.
struct Dependence {
  /// Low-rank structure, and not noise, accounts for a good part of a typical entry.
  bool widespread = false;
  double slice_share = 0;  ///< Of the variance, in the slices' means over all modes.
};

Dependence measure_dependence(const Residual& residual, const Standard& standard);

}  // namespace planted
