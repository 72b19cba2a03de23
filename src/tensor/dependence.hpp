#pragma once

#include "tensor/residual.hpp"

namespace planted {

/// How far an array's typical entries are from independent, judged from a sample of rectangles.
struct Dependence {
  /// Low-rank structure, and not noise, accounts for a good part of a typical entry.
  bool widespread = false;
  double slice_share = 0;  ///< Of the variance, in the slices' means over all modes.
};

/// The entries have roughly this centre and spread.
Dependence measure_dependence(const Residual& residual, double centre, double spread);

}  // namespace planted
