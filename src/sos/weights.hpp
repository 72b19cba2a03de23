#pragma once

#include <vector>

#include "sos/model.hpp"

namespace planted {

/// What the solver multiplies basis monomials by. On spheres, and within balls and boxes, these
/// weights make the trace of all the blocks constant, which bounds the solver's steps and turns any
/// of them into a proof.
class BasisWeights {
 public:
  BasisWeights(const WorkingModel& model, int degree);

  [[nodiscard]] double of(int inequality, const Monomial& monomial) const;

 private:
  bool join(const Polynomial& ellipsoid, int group);

  int half_degree_;
  double constant_square_ = 1;
  /// Each group has a form r = sum of squares_[i] z_i^2 that is 1, or at most the number of balls.
  std::vector<int> groups_;
  std::vector<double> squares_;
  int balls_ = 0;
  std::vector<bool> is_ball_;
  std::vector<double> sizes_;
};

}  // namespace planted
