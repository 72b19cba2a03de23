#pragma once

#include <CLI/App.hpp>
#include <string>

#include "planted/coordinate_files.hpp"

// What the commands on arrays of any order share.
namespace planted::cli {

/// Adds FILE, --as, --variable and the options of tables.
void add_input(CLI::App& command, std::string& file, InputOptions& options);

/// Its remarks include the columns that were set aside.
RecoverInput read_input(const std::string& file, InputOptions options, const Control& control);

}  // namespace planted::cli
