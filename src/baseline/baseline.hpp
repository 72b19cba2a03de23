#pragma once

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/decomposer.hpp"

namespace planted {

/// Checks that the options' method suits the problem, and fills in its defaults. Throws InputError.
void settle_baseline(const SpikeProblem& problem, RecoverOptions& options);

/// Runs it on the array as it stands, with zero for a missing entry. Keeps the result up to date,
/// in case the job is cancelled.
void run_baseline(Decomposer& decomposer, Monitor& monitor, RecoverResult& result);

}  // namespace planted
