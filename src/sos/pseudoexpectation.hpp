#pragma once

#include "planted/sos.hpp"
#include "sos/numeric_form.hpp"
#include "sos/starts.hpp"

namespace planted {

/// Reads the unknowns of one of the form's programs as moments. Everything outlives the result.
MomentOf moments_in(const NumericForm& form, const SignSymmetry& symmetry, const Vector& y);

/// The moments of a point.
Vector unknowns_at(const NumericForm& form, const Vector& point);

Pseudoexpectation pseudoexpectation_of(const NumericForm& form, const SignSymmetry& symmetry,
                                       const Vector& y, int degree);

/// The average over the points, which is a true expectation.
Pseudoexpectation expectation_over(const Problem& problem, const std::vector<Point>& points,
                                   int degree);

}  // namespace planted
