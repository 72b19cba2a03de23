#pragma once

#include <span>
#include <string_view>

#include "planted/names.hpp"
#include "planted/recover.hpp"

namespace planted::cli {

/// "p = 0.013", "p < 1e-120".
std::string describe_p_value(const Significance& significance);

void print_recovery(std::string_view file, std::span<const std::string> remarks,
                    const RecoverResult& result, std::span<const ModeNames> names);

}  // namespace planted::cli
