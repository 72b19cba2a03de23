#pragma once

#include "tensor/standard.hpp"
#include "tensor/survey.hpp"
#include "tensor/symmetry.hpp"

namespace planted {

/// Adjusts the slice gains of each mode whose slices, in a survey under this standard, differ in
/// width by more than chance and by enough to matter. Returns whether any did.
bool even_out_slices(const Survey& surveyed, const Symmetry& symmetry, Standard& standard);

}  // namespace planted
