#include "commands.hpp"

namespace planted::cli {

void add_detect(CLI::App& /*app*/) {}

}  // namespace planted::cli
