#pragma once

#include <span>
#include <vector>

#include "core/dense.hpp"
#include "planted/simulate_mixture.hpp"

namespace planted::testing {

/// A table that a test can edit, and the truth about its rows.
struct Labelled {
  Matrix points;
  std::vector<int> labels;

  [[nodiscard]] TensorView view() const {
    return {points.data(), {points.rows(), points.cols()}, Layout::fortran};
  }
};

Labelled simulated(SimulateMixtureOptions options);

/// Hubert and Arabie's index. The outliers count as one cluster.
double adjusted_rand(std::span<const int> first, std::span<const int> second);

}  // namespace planted::testing
