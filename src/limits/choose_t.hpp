#pragma once

#include <optional>
#include <vector>

#include "limits/predictor.hpp"
#include "planted/recover.hpp"
#include "spike/problem.hpp"

namespace planted {

/// A t works if its predicted chance is at least this.
inline constexpr double working_chance = 0.9;

/// The values of t, in the order of their cost, are the rungs of a ladder. In the symmetric model t
/// is the rung. In the general model the factor that the search solves in closed form has t = k,
/// and each rung above the first adds 1 to one of the others, in turn.
std::vector<Index> t_at_rung(const SpikeProblem& problem, Index rung);

/// Ascending: all up to 16, a few higher ones, and the top, at which t = k.
std::vector<Index> listed_rungs(const SpikeProblem& problem);

/// The lowest that works, up to the first listed one that does.
std::optional<Index> cheapest_rung(const SpikeProblem& problem, const BruteForceVariant& variant,
                                   double snr);

/// With options.snr, the cheapest t that works; throws InputError if none does. Without, the t that
/// needs the least strength among those that take a few seconds. It never reads the clock.
std::vector<Index> choose_t(const SpikeProblem& problem, const RecoverOptions& options);

/// Throws InputError.
void check_snr(std::optional<double> snr);

}  // namespace planted
