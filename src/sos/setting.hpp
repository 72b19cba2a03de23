#pragma once

#include "planted/sos.hpp"
#include "sos/basis.hpp"

namespace planted {

/// A model and the shape of its relaxation. Relaxations point into it, so it stays where it is.
struct Setting {
  /// Checks the degree, or chooses it. With a degree given, it can add products of inequalities.
  /// The problem outlives this.
  Setting(const Problem& problem, Frame frame, const SosOptions& options, bool multiplies = false);
  Setting(const Setting&) = delete;
  Setting(Setting&&) = delete;
  Setting& operator=(const Setting&) = delete;
  Setting& operator=(Setting&&) = delete;
  ~Setting() = default;

  /// Whether the dense relaxation would take about a second or less, at this degree or the plan's.
  [[nodiscard]] bool dense_is_small(int degree = 0) const;

  WorkingModel model;
  SignSymmetry symmetry;
  Plan plan;
};

void validate(const Problem& problem, const SosOptions& options);

}  // namespace planted
