#pragma once

#include <optional>
#include <vector>

#include "core/monitor.hpp"
#include "spike/problem.hpp"
#include "tensor/table.hpp"

namespace planted {

/// Roughly how many passes over the table `spectral_start` takes.
inline constexpr double spectral_passes = 20;

/// The k largest entries of each unfolding's leading singular vector, which beat the beam when k is
/// large. Nothing if the vector does not stand out enough to converge.
std::optional<std::vector<Factor>> spectral_start(const Table& table, const SpikeProblem& problem,
                                                  Monitor& monitor);

}  // namespace planted
