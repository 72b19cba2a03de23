#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "core/require.hpp"
#include "io/file_access.hpp"
#include "planted/documents.hpp"

// What all the JSON documents share.
namespace planted {

using Json = nlohmann::ordered_json;
/// The ordered kind copies by recursion as it grows, which a deeply nested file would overflow.
using ReadJson = nlohmann::json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline const ReadJson::array_t& list_of(const ReadJson& value) {
  return value.get_ref<const ReadJson::array_t&>();
}

/// The library would round 2.5, and wrap a number that is too large, without a word.
template <class Integer>
Integer integer_of(const ReadJson& value) {
  require(value.is_number_integer(), "a size or an index is not an integer");
  const bool fits = value.is_number_unsigned() ? std::in_range<Integer>(value.get<std::uint64_t>())
                                               : std::in_range<Integer>(value.get<std::int64_t>());
  require(fits, "the integer {} is too large", value.dump());
  return value.get<Integer>();
}

template <class Integer>
std::vector<Integer> integers_of(const ReadJson& list) {
  std::vector<Integer> values;
  values.reserve(list.size());
  for (const ReadJson& value : list_of(list)) values.push_back(integer_of<Integer>(value));
  return values;
}

/// Returns parse(document) for JSON of this format and version. Otherwise throws InputError, which
/// says that the source is not `what`.
template <class Parse>
auto read_document(const DocumentSource& source, std::string_view what, std::string_view format,
                   int version, const Parse& parse) {
  const auto* path = std::get_if<std::filesystem::path>(&source);
  const MappedFile file =
      path != nullptr ? map_file(*path) : MappedFile{std::get<JsonText>(source).text, {}};
  try {
    const ReadJson document = ReadJson::parse(unpacked(file).bytes, nullptr, false);
    require(document.is_object(), "it is not a JSON object");
    require(document.value("format", "") == format, "its format is not \"{}\"", format);
    require(document.at("version") == version, "this release reads version {} only", version);
    return parse(document);
  } catch (const std::exception& error) {
    reject("{} is not {}: {}", path != nullptr ? path->string() : "the document", what,
           error.what());
  }
}

}  // namespace planted
