#pragma once

#include "planted/recover.hpp"
#include "spike/conductor.hpp"

namespace planted {

/// As the public `recover`, with brute force's exact searches left to the conductor.
RecoverResult recover(const TensorView& tensor, const RecoverOptions& options,
                      Conductor& conductor);

}  // namespace planted
