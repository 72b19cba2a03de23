#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "planted/sos.hpp"

namespace planted::testing {

/// A file under examples/.
std::filesystem::path example(std::string_view name);

/// Solves a problem's text, and expects any certificate to survive its file and pass the checker.
SosResult solve(std::string_view text, const SosOptions& options = {});
SosResult solve_example(std::string_view name, int degree = 0);

/// "x0 x1 ...".
std::string numbered_names(int count);

}  // namespace planted::testing
