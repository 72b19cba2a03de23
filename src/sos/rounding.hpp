#pragma once

#include <optional>

#include "sos/identity.hpp"
#include "sos/numeric_form.hpp"

// From a dual in floating point to an exact identity.
namespace planted {

/// How far above zero the Gram matrix's eigenvalues usually have to be for round_factors.
double usual_margin(const Blocks& blocks, const Vector& gram);

/// Rounds the Cholesky factors of the Gram matrix less the margin, which then has to dominate what
/// the rounding leaves over. If the bound is not free, it is zero.
std::optional<Identity> round_factors(const NumericForm& form, const Polynomial& target,
                                      bool bound_is_free, const Dual& dual, double margin);

/// For small Gram matrices: rounds them to the simplest fractions that work, so that the squares
/// are short. The bound is zero.
std::optional<Identity> round_to_fractions(const NumericForm& form, const Polynomial& target,
                                           const Dual& dual);

}  // namespace planted
