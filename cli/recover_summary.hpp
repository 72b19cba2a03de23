#pragma once

#include <span>
#include <string_view>

#include "planted/names.hpp"
#include "planted/recover.hpp"

namespace planted::cli {

void print_recovery(std::string_view file, const RecoverResult& result,
                    std::span<const ModeNames> names);

}  // namespace planted::cli
