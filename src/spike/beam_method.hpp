#pragma once

#include <cstdint>
#include <memory>

#include "core/monitor.hpp"
#include "spike/problem.hpp"
#include "tensor/residual.hpp"
#include "tensor/table.hpp"

namespace planted {

struct BeamSettings {
  double sigma;
  double effort;
  std::uint64_t seed;
  double known_share = 1;  ///< Of the entries. The rest are zero, and count towards sigma.
};

std::unique_ptr<Table> byte_table(const Residual& residual, const SpikeProblem& problem,
                                  Monitor& monitor);

/// The best spike that the beam and its helper starts find in a measured residual, with its weights
/// fitted on the array itself. The search widens in stages, and ends early on a spike that noise
/// cannot explain.
Spike find_by_beam(const Residual& residual, const SpikeProblem& problem,
                   const BeamSettings& settings, Monitor& monitor);

/// A good flat spike, from a narrow beam.
Spike quick_flat_spike(const Residual& residual, const SpikeProblem& problem, Monitor& monitor);

}  // namespace planted
