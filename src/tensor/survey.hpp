#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "tensor/residual.hpp"
#include "tensor/standard.hpp"
#include "tensor/survey_kernels.hpp"

namespace planted {

struct SliceSums {
  double count = 0;
  double widths = 0;
};

/// What one pass tells about an array's standard values.
struct Survey : StandardSums {
  double largest = 0;                          ///< Magnitude of an entry, before standardising.
  std::vector<std::vector<SliceSums>> slices;  ///< Per mode and index.
};

/// Throws InputError at an infinite entry.
Survey survey(const Residual& residual, const Standard& standard, const Cutoffs& cutoffs,
              Monitor& monitor);

/// The little of that which a pass at the memory's speed can give.
PlainSums plain_survey(const Residual& residual, double centre, double unit, Monitor& monitor);

}  // namespace planted
