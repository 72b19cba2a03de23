#pragma once

#include <functional>

#include "core/monitor.hpp"
#include "planted/recover.hpp"

namespace planted {

/// What `recover` does for every storage: settles the common options, has the job fill in the
/// result on the options' threads, and records how it ended. A cancelled job keeps what it has
/// filled in.
RecoverResult run_recovery(const Shape& shape, const RecoverOptions& options,
                           const std::function<void(Monitor&, RecoverResult&)>& job);

}  // namespace planted
