#pragma once

#include "core/monitor.hpp"
#include "tensor/residual.hpp"

namespace planted {

/// Which exchanges of modes leave an array as it is, to float rounding, judged from a sample.
struct Symmetry {
  bool full = false;
  double copies = 1;  ///< Cells that hold each draw of the noise.
};

Symmetry find_symmetry(const Residual& residual, Monitor& monitor);

}  // namespace planted
