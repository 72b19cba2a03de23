#pragma once

#include "cluster/sos_methods.hpp"

namespace planted {

/// What the pairwise program sees of a task.
struct SosFrame {
  std::vector<Index> rows;  ///< The sample, ascending. The other members follow it.
  std::vector<int> pilot;   ///< Without its strays, and without clusters of one point.
  Matrix whitened;          ///< The noise has about unit covariance.
  Matrix reduced;           ///< The top principal components of that.
  Index size;               ///< Of the smallest pilot cluster in the sample.
};

SosFrame frame_task(const SosTask& task);

}  // namespace planted
