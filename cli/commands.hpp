#pragma once

#include <CLI/App.hpp>

namespace planted::cli {

void add_recover(CLI::App& app);
void add_simulate(CLI::App& app);

}  // namespace planted::cli
