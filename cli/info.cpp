#include "commands.hpp"

namespace planted::cli {

void add_info(CLI::App& /*app*/) {}

}  // namespace planted::cli
