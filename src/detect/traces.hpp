#pragma once

#include "detect/normal_cube.hpp"
#include "planted/detect.hpp"

// The tests that read only the cells whose indices pair up. Their null laws are exact.
namespace planted {

/// For an even order. Without k, the weights are those for a dense spike.
TestOutcome degree_1_test(const NormalCube& cube, const DetectOptions& options, Monitor& monitor);

/// For an odd order. The cube is symmetrised first, which leaves less noise in its partial trace.
TestOutcome degree_2_test(const NormalCube& cube, const DetectOptions& options, Monitor& monitor);

/// ln P(chi-square >= value).
double log_chi_square_tail(Index freedom, double value);

}  // namespace planted
