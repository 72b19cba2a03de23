#pragma once

#include <limits>

#include "core/dense.hpp"

// What the checkers that work in floating point allow for its errors.
namespace planted {

/// Bounds the error of a result that passes through this many roundings in turn, as a share of the
/// same expression over absolute values. It is twice the textbook bound, which covers the terms of
/// higher order and the few operations that apply it.
constexpr double rounding_error(double operations) {
  return operations * std::numeric_limits<double>::epsilon();
}

/// A number that no eigenvalue of the matrix, as stored, is below; minus infinity if none is found.
double eigenvalue_floor(const Matrix& symmetric);

}  // namespace planted
