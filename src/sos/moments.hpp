#pragma once

#include <optional>
#include <vector>

#include "planted/sos.hpp"
#include "poly/ring.hpp"
#include "sos/symmetry.hpp"

namespace planted {

/// Moments in working variables z: those of the points if there are any, and otherwise the table's.
struct Pseudoexpectation::Moments {
  int degree;
  std::vector<Polynomial> x_of_z;
  Ring ring;
  std::vector<std::vector<double>> points = {};
  MonomialMap<double> table = {};
  std::optional<SignSymmetry> symmetry = {};  ///< The table leaves out what this makes zero.

  [[nodiscard]] std::optional<double> of(const Monomial& monomial) const;
};

}  // namespace planted
