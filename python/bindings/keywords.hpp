#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nanobind/nanobind.h>

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "planted/documents.hpp"

// From Python's keyword arguments to options. This only converts; the library checks the values.
namespace planted::python {

namespace nb = nanobind;

struct Keyword {
  const char* name;
  nb::handle value;

  [[noreturn]] void refuse(std::string_view rule) const;
  /// A list of them, as opposed to a number or a text.
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_word(std::string_view word) const;
  [[nodiscard]] std::uint64_t whole_number(std::uint64_t most) const;
};

void convert(Keyword given, bool& value);
void convert(Keyword given, char& value);
void convert(Keyword given, double& value);
/// A whole number gives its digits.
void convert(Keyword given, std::string& value);
void convert(Keyword given, std::filesystem::path& value);
/// One count or several, where "all" stands for all_indices.
void convert(Keyword given, std::vector<Index>& counts);

template <std::integral Integer>
void convert(Keyword given, Integer& value) {
  value = static_cast<Integer>(given.whole_number(std::numeric_limits<Integer>::max()));
}

template <class Enum>
  requires std::is_enum_v<Enum>
void convert(Keyword given, Enum& value) {
  std::string word = nb::str(given.value).c_str();
  std::ranges::replace(word, '_', '-');
  const std::optional<Enum> choice = choice_named<Enum>(word);
  if (!choice) given.refuse(fmt::format("one of {}", fmt::join(names(Enum()), ", ")));
  value = *choice;
}

template <class Value>
void convert(Keyword given, std::optional<Value>& value) {
  convert(given, value.emplace());
}

/// One value stands for a list of one.
template <class Value>
void convert(Keyword given, std::vector<Value>& values) {
  values.clear();
  if (!given.is_list()) return convert(given, values.emplace_back());
  for (const nb::handle item : given.value) convert({given.name, item}, values.emplace_back());
}

/// All the arguments of a call. None leaves an option at the library's default.
class Keywords {
 public:
  explicit Keywords(nb::dict given);

  [[nodiscard]] Keyword operator[](const char* name) const { return {name, find(name).value()}; }
  [[nodiscard]] bool has(const char* name) const { return find(name).has_value(); }

  template <class Value>
  void read(const char* name, Value& value) const {
    if (const Keyword given = (*this)[name]; !given.value.is_none()) convert(given, value);
  }

 private:
  [[nodiscard]] std::optional<nb::handle> find(std::string_view name) const;

  nb::dict given_;
  std::vector<std::pair<std::string_view, nb::handle>> entries_;  ///< Quicker than the dict.
};

}  // namespace planted::python
