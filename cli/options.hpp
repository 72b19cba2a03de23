#pragma once

#include <CLI/App.hpp>
#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "outputs.hpp"
#include "planted/control.hpp"
#include "planted/documents.hpp"
#include "planted/tensor.hpp"

// Options that the commands share. They only convert text; the library checks the values.
namespace planted::cli {

/// Adds --json and --quiet.
void add_display(CLI::App& command, Display& display);
/// Adds -o, for the JSON document.
void add_output(CLI::App& command, Display& display);
void add_time_limit(CLI::App& command, Control& control);

void add_threads(CLI::App& command, Control& control);

/// Adds --seed, --threads, --json and --quiet.
void add_common(CLI::App& command, std::uint64_t& seed, Control& control, Display& display);

/// Integers separated by commas or by x, where "all" stands for all_indices.
std::vector<Index> parse_counts(const std::string& name, std::string text);
CLI::Option* add_counts(CLI::App& command, const std::string& name, std::vector<Index>& counts,
                        const std::string& help);

/// Decimal, unlike CLI11's own conversion, which reads 010 as 8 and wraps -1 round.
template <class Integer>
Integer parse_integer(const std::string& name, std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) {
    throw CLI::ValidationError(name, "'" + std::string(text) +
                                         "' is not a whole number from 0 to " +
                                         std::to_string(std::numeric_limits<Integer>::max()));
  }
  return value;
}

/// The value is an integer, or an optional one. capture_default_str() shows the former.
template <class Value>
CLI::Option* add_integer(CLI::App& command, const std::string& name, Value& value,
                         const std::string& help) {
  using Integer = typename decltype(std::optional(value))::value_type;
  const auto store = [name, &value](const std::string& text) {
    value = parse_integer<Integer>(name, text);
  };
  CLI::Option* option = command.add_option_function<std::string>(name, store, help)->type_name("N");
  if constexpr (std::is_integral_v<Value>)
    option->default_function([&value] { return std::to_string(value); });
  return option;
}

/// CLI11 alone would read an empty value as zero.
template <class Value>
CLI::Option* add_number(CLI::App& command, const std::string& name, Value& value,
                        const std::string& help) {
  return command.add_option(name, value, help)->check([](const std::string& text) {
    return text.empty() ? "a number is needed" : "";
  });
}

/// The value is a path, an optional one or a list of them.
template <class Value>
CLI::Option* add_file(CLI::App& command, const std::string& name, Value& value,
                      const std::string& help) {
  return command.add_option(name, value, help)->type_name("FILE");
}

/// Lets the option take only the names of the enumeration's values, less any that is left out.
template <class Enum>
CLI::Option* limit_to_names(CLI::Option* option, std::optional<Enum> left_out = {}) {
  const auto known = names(Enum{});
  std::vector<std::string> choices(known.begin(), known.end());
  if (left_out) std::erase(choices, name_of(*left_out));
  return option->check(CLI::IsMember(choices).description(""))
      ->type_name(CLI::detail::join(choices, "|"));
}

template <class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Enum& value,
                        const std::string& help, std::optional<Enum> left_out = {}) {
  const auto store = [&value](const std::string& text) {
    value = choice_named<Enum>(text).value();
  };
  return limit_to_names<Enum>(command.add_option_function<std::string>(name, store, help), left_out)
      ->default_str(std::string(name_of(value)));
}

}  // namespace planted::cli
