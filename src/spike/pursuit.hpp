#pragma once

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/decomposer.hpp"

namespace planted {

/// Finds components by the beam, one at a time in what the others leave, for as long as the
/// result's settings ask. Keeps the result up to date, in case the job is cancelled.
void pursue(Decomposer& decomposer, Monitor& monitor, RecoverResult& result);

}  // namespace planted
