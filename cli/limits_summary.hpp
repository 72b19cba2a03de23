#pragma once

#include "planted/limits.hpp"

namespace planted::cli {

void print_limits(const LimitsResult& result);

}  // namespace planted::cli
