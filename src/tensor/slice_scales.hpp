#pragma once

#include <bitset>

#include "tensor/standard.hpp"
#include "tensor/survey.hpp"
#include "tensor/symmetry.hpp"

namespace planted {

/// Puts the slices on one scale, over several surveys.
class SliceEvener {
 public:
  explicit SliceEvener(const Symmetry& symmetry) : symmetry_(symmetry) {}

  /// Adjusts the gains of each mode whose slices, in a survey under this standard, differ in width
  /// by more than chance and by enough to matter. Returns whether any did.
  bool adjust(const Survey& surveyed, Standard& standard);

 private:
  Symmetry symmetry_;
  std::bitset<max_order> uneven_;  ///< The modes whose slices clearly differ.
};

/// Gives the slices that a survey found constant a gain of NaN. Returns whether there were any.
bool silence_constant_slices(const Survey& surveyed, Standard& standard);

}  // namespace planted
