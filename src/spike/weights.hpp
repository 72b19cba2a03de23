#pragma once

#include <vector>

#include "core/monitor.hpp"
#include "spike/power.hpp"

namespace planted {

/// Choo and d'Orsi's Remark 9: the weights and strength on the start's supports. For a symmetric
/// matrix these are the best; otherwise they are where power iteration leads from the start's.
Spike fit_weights(const Gradient& gradient, const SpikeProblem& problem, std::vector<Factor> start,
                  Monitor& monitor);

}  // namespace planted
