#pragma once

#include <optional>
#include <vector>

#include "spike/gain_kernels.hpp"
#include "spike/problem.hpp"

namespace planted {

/// One growth step of the beam.
struct BeamStep {
  int factor;   ///< The factor that gains an index.
  Index width;  ///< Members kept.
  double work;  ///< To extend them in the next step.
  /// Takes an index's gain to the evidence that it gives for the member lying within a spike, in
  /// the units of the gains. The sum over the other indices is the member's outlook.
  std::optional<SoftHinge> evidence = {};
};

/// The order in which the factors grow, and the beam's width at each size, for this much work. Work
/// is counted in roughly nanoseconds of one core, by formula and never by clock.
///
/// The symmetric model needs k > 1.
/// In the general model the first step picks an entry, which is one index in every factor. Large k
/// is not reached: truncated power iteration needs no more help after some dozens of steps.
///
/// Given the noise level in the table's units, members may also be ranked by their outlook.
std::vector<BeamStep> plan_beam(const SpikeProblem& problem, double work, double noise = 0);

/// Roughly the least strength, in noise deviations, that a beam with this much work finds.
double beam_threshold(const SpikeProblem& problem, double work);

/// The work that a search spends by default before it gives up.
double default_work(const SpikeProblem& problem);

/// The work of each stage. The first costs less than preparing the table, so that a strong signal
/// returns at once, and all but the last add up to a fifth of the last.
std::vector<double> stage_works(const SpikeProblem& problem, double effort);

/// The work of one round of truncated power iteration.
double power_round_work(const SpikeProblem& problem);

/// The work of one pass over every factor's rows.
double table_pass_work(const SpikeProblem& problem);

}  // namespace planted
