#pragma once

#include <CLI/App.hpp>
#include <string>

#include "planted/tables.hpp"

namespace planted::cli {

/// Adds --columns and --ignore, and the options that settle how a text file is laid out.
void add_table_options(CLI::App& command, TableOptions& options);

/// What was read, and on a second line what was not. Safe to print; no final line end.
std::string describe_table(const std::string& file, const DataTable& table);

}  // namespace planted::cli
