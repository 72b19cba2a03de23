#pragma once

#include <CLI/App.hpp>
#include <map>
#include <string>

#include "planted/tables.hpp"

namespace planted::cli {

/// An option that takes one of some words, each of which stands for a value.
template <class Value>
void add_layout_word(CLI::App& command, const std::string& name, std::optional<Value>& value,
                     const std::map<std::string, Value>& meanings, const std::string& shown,
                     const std::string& help) {
  const auto store = [name, meanings, shown, &value](const std::string& word) {
    if (!meanings.contains(word))
      throw CLI::ValidationError(name, "'" + word + "' is not one of " + shown);
    value = meanings.at(word);
  };
  command.add_option_function<std::string>(name, store, help)->type_name(shown)->group("Input");
}

/// "a, b, c and 5 more".
std::string first_few_names(std::span<const std::string> names);

/// Adds --variable, --columns and --ignore, and the options that settle how a text file is laid
/// out.
void add_table_options(CLI::App& command, TableOptions& options);

/// What was read, and on a second line what was not. Safe to print; no final line end.
std::string describe_table(const std::string& file, const DataTable& table);

}  // namespace planted::cli
