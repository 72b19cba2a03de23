#pragma once

#include "sdp/inequality_form.hpp"
#include "sdp/splitting.hpp"

namespace planted {

struct InteriorPoint {
  SolverEnding ending;
  Vector x;
  Vector gram;
  Index steps = 0;
};

/// Solves by the CSDP library, one call at a time, as it is not reentrant. A rough solution to
/// start from saves steps.
InteriorPoint solve_by_csdp(const InequalityForm& form, double tolerance,
                            const std::optional<InteriorPoint>& rough, Monitor& monitor);

}  // namespace planted
