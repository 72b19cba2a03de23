#include "commands.hpp"

namespace planted::cli {

void add_limits(CLI::App& /*app*/) {}

}  // namespace planted::cli
