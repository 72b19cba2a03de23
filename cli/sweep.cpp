#include "commands.hpp"

namespace planted::cli {

void add_sweep(CLI::App& /*app*/) {}

}  // namespace planted::cli
