#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "planted/coordinate_files.hpp"

// What the commands on arrays of any order share.
namespace planted::cli {

/// Adds FILE, --as, --variable and the options of tables.
void add_input(CLI::App& command, std::string& file, InputOptions& options);

/// Its remarks include the columns that were set aside.
RecoverInput read_input(const std::string& file, InputOptions options, const Control& control);

/// The input's own names, but those of the files in each mode that they name.
std::vector<ModeNames> names_of_input(const RecoverInput& input,
                                      const std::vector<std::string>& files);

}  // namespace planted::cli
