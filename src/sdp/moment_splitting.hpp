#pragma once

#include <functional>

#include "sdp/least_squares.hpp"
#include "sdp/splitting.hpp"

namespace planted {

/// Turns a nearly feasible y into a feasible one of low cost, if it can.
using Rounder = std::function<std::optional<Vector>(const Vector&)>;

/// The dual whose Gram matrix is the identity, for a cost of zero, if the trace is constant.
std::optional<Dual> trace_dual(const Program& program, const LeastSquares& fitter);

/// A program, split into the cone and the matrices cells y. A norm is minimised as half its square.
class MomentSplitting final : public Splitting {
 public:
  /// The program and its fitter outlive this.
  MomentSplitting(const Program& program, const LeastSquares& fitter, std::optional<double> trace,
                  Rounder rounder);

  [[nodiscard]] const PsdCone& cone() const override { return cone_; }
  [[nodiscard]] std::pair<Vector, Vector> start() override;
  void project(const Vector& state, Vector& projected, bool exactly) override;
  void fit(Vector& matrix, double penalty) override;
  [[nodiscard]] double value() const override;
  [[nodiscard]] double bound(const Vector& dual) const override;
  [[nodiscard]] std::optional<Rounded> round() override;
  bool adopts_incumbent(const Vector& dual, double target) override;

  [[nodiscard]] const Vector& y() const { return y_; }

 private:
  const Program& program_;
  const LeastSquares& fitter_;
  std::optional<LeastSquares> norm_fitter_;
  std::optional<double> trace_;
  Rounder rounder_;
  PsdCone cone_;
  Vector y_;
  Vector incumbent_;
  Vector multipliers_;
  double penalty_ = 0;
};

}  // namespace planted
