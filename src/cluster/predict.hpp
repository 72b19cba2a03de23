#pragma once

#include "core/monitor.hpp"
#include "core/rows.hpp"
#include "planted/mixture.hpp"

namespace planted {

/// predict(), within a job. Throws Cancelled if `stoppable`; otherwise it always ends.
Prediction label_rows(const MixtureModel& model, const Rows& table, bool probabilities,
                      Monitor& monitor, bool stoppable);

}  // namespace planted
