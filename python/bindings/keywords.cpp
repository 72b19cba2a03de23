#include "keywords.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include <cmath>

#include "planted/error.hpp"

namespace planted::python {

void Keyword::refuse(std::string_view rule) const {
  PyErr_Clear();
  throw InputError(fmt::format("{} is {:.60}; it must be {}", name, nb::repr(value).c_str(), rule));
}

bool Keyword::is_list() const {
  if (nb::isinstance<nb::str>(value) || PyLong_Check(value.ptr()) != 0) return false;
  const nb::object iterator = nb::steal(PyObject_GetIter(value.ptr()));
  PyErr_Clear();
  return iterator.is_valid();
}

bool Keyword::is_word(std::string_view word) const {
  return nb::isinstance<nb::str>(value) && word == nb::borrow<nb::str>(value).c_str();
}

std::uint64_t Keyword::whole_number(std::uint64_t most) const {
  // Sizes are often written as 1e9.
  const bool whole_float = nb::isinstance<nb::float_>(value) &&
                           std::trunc(nb::cast<double>(value)) == nb::cast<double>(value);
  const nb::object integer =
      nb::steal(whole_float ? PyNumber_Long(value.ptr()) : PyNumber_Index(value.ptr()));
  std::uint64_t number = 0;
  if (PyBool_Check(value.ptr()) != 0 || !integer.is_valid() || !nb::try_cast(integer, number) ||
      number > most)
    refuse(fmt::format("a whole number from 0 to {}", most));
  return number;
}

Keywords::Keywords(nb::dict given) : given_(std::move(given)) {
  entries_.reserve(given_.size());
  for (const auto [name, value] : given_)
    entries_.emplace_back(PyUnicode_AsUTF8(name.ptr()), value);
}

std::optional<nb::handle> Keywords::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &decltype(entries_)::value_type::first);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

void convert(Keyword given, bool& value) {
  if (nb::isinstance<nb::str>(given.value) || given.is_list()) given.refuse("True or False");
  value = static_cast<bool>(nb::bool_(given.value));
}

void convert(Keyword given, char& value) {
  if (!nb::try_cast(given.value, value)) given.refuse("one character");
}

void convert(Keyword given, double& value) {
  if (!nb::try_cast(given.value, value)) given.refuse("a number");
}

void convert(Keyword given, std::string& value) {
  if (!nb::isinstance<nb::str>(given.value) && PyIndex_Check(given.value.ptr()) == 0)
    given.refuse("a name");
  value = nb::str(given.value).c_str();
}

void convert(Keyword given, std::filesystem::path& value) {
  if (!nb::try_cast(given.value, value)) given.refuse("a path");
}

void convert(Keyword given, std::vector<Index>& counts) {
  const auto add = [&](Keyword count) {
    counts.push_back(all_indices);
    if (!count.is_word("all")) convert(count, counts.back());
  };
  counts.clear();
  if (!given.is_list()) return add(given);
  for (const nb::handle item : given.value) add({given.name, item});
}

}  // namespace planted::python
