#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planted/problem.hpp"

namespace planted {

/// An invertible affine change from the problem's variables x to working variables z.
struct Frame {
  std::vector<Polynomial> x_of_z;
  std::vector<Polynomial> z_of_x;
  std::vector<Domain> domains;  ///< Of z.

  bool operator==(const Frame&) const = default;
};

/// Puts each image in its variable's place.
Polynomial substitute(const Polynomial& polynomial, const std::vector<Polynomial>& images);

Frame plain_frame(const Problem& problem);

/// Maps bounded variables to about [-1, 1], scales the others to even out the coefficients, and
/// turns binary variables into spins where no rule is lost.
Frame fitted_frame(const Problem& problem);

/// Centres the real variables near the point, and scales them by the coefficients there.
Frame centred_frame(const Problem& problem, std::span<const double> point);

/// Takes the linear equalities in real variables as working variables, which are then zero. Nothing
/// if there are none.
std::optional<Frame> flat_frame(const Problem& problem);

/// Takes the directions, which may depend on one another, as axes.
Frame frame_along(const Problem& problem, const std::vector<std::vector<Polynomial>>& directions);

}  // namespace planted
