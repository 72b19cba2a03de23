#pragma once

#include <span>
#include <vector>

#include "cluster/pair_splitting.hpp"

namespace planted {

/// Bounds a moment of the pairs' differences z in every direction: the mean of f(z) f(z)' is at
/// most bound() times its value for unit Gaussian noise. Here f lists the monomials of half the
/// moment's degree, or if those are too many, lower ones times a power of |z|.
class TensorLimit final : public PairLimits {
 public:
  /// Each point is a row. The bound just admits a random set of `size` from the group of a random
  /// point that has one.
  TensorLimit(Matrix points, int moment, std::span<const int> groups, Index size);

  [[nodiscard]] double bound() const { return bound_; }

  [[nodiscard]] Vector even_roots() const override;
  [[nodiscard]] Matrix prices(const Vector& roots, Index first, Index count) const override;
  [[nodiscard]] Vector slope(const Vector& roots, Index first,
                             const MatrixView& weights) const override;
  [[nodiscard]] std::pair<double, Vector> mean_logarithm(const Vector& roots) const override;

 private:
  [[nodiscard]] Matrix monomials_of(const Matrix& differences) const;
  [[nodiscard]] Matrix second_moments(Index first, const MatrixView& weights) const;

  Matrix points_;
  std::vector<std::vector<int>> monomials_;  ///< Each as the axes that it multiplies.
  Matrix whitener_;                          ///< Makes the monomials orthonormal for the noise.
  Matrix factors_;                           ///< By pair, what multiplies its monomials' products.
  double bound_;
};

}  // namespace planted
