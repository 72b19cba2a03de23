#pragma once

#include "planted/sweep.hpp"

namespace planted::cli {

void print_sweep(const SweepResult& result);

}  // namespace planted::cli
