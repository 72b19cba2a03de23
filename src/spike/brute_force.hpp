#pragma once

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/problem.hpp"
#include "tensor/residual.hpp"

namespace planted {

/// Choo and d'Orsi's Algorithms 1 to 3 on a measured residual, with the result's settings and
/// sigma. Appends each component to the result as it is found.
void brute_force(Residual& residual, const SpikeProblem& problem, Monitor& monitor,
                 RecoverResult& result);

}  // namespace planted
