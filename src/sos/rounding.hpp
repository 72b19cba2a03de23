#pragma once

#include <optional>

#include "planted/certificate.hpp"
#include "sos/numeric_form.hpp"

// From a dual in floating point to an exact identity.
namespace planted {

/// In working variables: target - bound = the squares + the multipliers times the equalities.
struct Identity {
  mpq_class bound;
  std::vector<Squares> squares;  ///< One for each block.
  std::vector<mpq_class> multipliers;  ///< One for each of the relaxation's equalities.
};

/// How far above zero the Gram matrix's eigenvalues usually have to be for round_factors.
double usual_margin(const Blocks& blocks, const Vector& gram);

/// Rounds the Cholesky factors of the Gram matrix less the margin, which then has to dominate what
/// the rounding leaves over. If the bound is not free, it is zero.
std::optional<Identity> round_factors(const NumericForm& form, const Polynomial& target, bool bound_is_free, const Dual& dual, double margin);

/// For small Gram matrices: rounds them to the simplest fractions that work, so that the squares
/// are short. The bound is zero.
std::optional<Identity> round_to_fractions(const NumericForm& form, const Polynomial& target, const Dual& dual);

/// In the problem's own variables and units. A bound is lowered, by about `slack` at most, to a
/// short decimal; one that is absent makes it a refutation.
SosCertificate certificate_of(const Relaxation& relaxation, Identity identity, bool has_bound, double slack = 0);

}  // namespace planted
