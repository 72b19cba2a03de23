#pragma once

#include <optional>
#include <string>
#include <vector>

namespace planted::cli {

using OptionalPaths = std::vector<std::optional<std::string>>;

/// Throws InputError now if an output could not be written, or is an input or another output.
void check_outputs(const OptionalPaths& outputs, const OptionalPaths& inputs);

}  // namespace planted::cli
