#pragma once

#include <span>

#include "sdp/program.hpp"

namespace planted {

/// The squared distance of a set's central moment tensor from the standard Gaussian one.
class TensorMisfit {
 public:
  /// Takes the squared distances between the points, for unit noise.
  TensorMisfit(const Matrix& squares, Index dimension, Index size, int moment);

  /// For sets below the size too, as a polynomial in w of twice the moment's degree.
  double operator()(std::span<const Index> set) const;
  /// The mean for Gaussian sets, if they are large.
  [[nodiscard]] double expected() const;

  /// Hopkins' program for a misfit of at most the bound. Its norm's rows give the pseudoexpectation
  /// of w w', packed and over the size. There are under 32 points, and more than the size.
  [[nodiscard]] Program program(double bound) const;

 private:
  Matrix products_;  ///< Of the points, about their mean.
  Index dimension_;
  Index size_;
  int moment_;
};

}  // namespace planted
