#pragma once

#include "sdp/program.hpp"
#include "sos/relaxation.hpp"

// Rounding needs a Gram matrix that is positive definite. Where every one is singular, the bases
// are first cut down to the face of the cone that holds them all.
namespace planted {

using Face = std::map<int, std::vector<ExactRow>>;  ///< For Relaxation::restrict.

/// Drops the basis elements whose diagonal entries the coefficients of the polynomials force to
/// zero. Returns false if one is forced below zero, so that there is no proof. The first polynomial
/// has to be matched exactly, and any multiples of the rest may be added.
bool drop_forced_zeros(Relaxation& relaxation, const Polynomial& exact,
                       const std::vector<Polynomial>& free);

/// Exact guesses at the face, boldest first, from a moment matrix of margin zero: its range is in
/// the kernel of every Gram matrix. A wrong guess can only make the proof fail.
std::vector<Face> guess_faces(const Relaxation& relaxation, const Blocks& blocks,
                              const Vector& moment_matrix);

}  // namespace planted
