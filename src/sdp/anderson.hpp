#pragma once

#include <memory>

#include "core/dense.hpp"
#include "planted/tensor.hpp"

namespace planted {

/// Speeds up the iteration state += residual by extrapolating from its last few steps.
class Anderson {
 public:
  static constexpr Index memory = 10;

  explicit Anderson(Index size);

  /// Moves the state on. If the last extrapolation made the residual larger, returns instead
  /// to where a plain step would have led.
  void advance(Vector& state, const Vector& residual, double residual_norm);
  /// The largest change in the residual that is remembered; infinite if few are.
  [[nodiscard]] double recent_change() const;
  /// For when the state or the iteration has been changed from outside.
  void forget() { steps_ = 0; }

 private:
  [[nodiscard]] Vector record(const Vector& state, const Vector& residual, Index slot, Index count);
  [[nodiscard]] float* history(Index piece, Index kind, Index slot) const;

  Index size_;
  Index pieces_;
  Index piece_length_;
  /// Changes in the residual and in the plain step, as floats. A piece's lie together.
  std::shared_ptr<float> history_;
  Vector last_plain_;
  Eigen::VectorXf last_residual_;
  Matrix products_{memory, memory};
  double last_norm_ = 0;
  Index steps_ = 0;
};

}  // namespace planted
