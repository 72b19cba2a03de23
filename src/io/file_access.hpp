#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string_view>

namespace planted {

/// A file's bytes, mapped read-only.
struct MappedFile {
  std::string_view bytes;
  std::shared_ptr<const void> mapping;
};

MappedFile map_file(const std::filesystem::path& path);

/// Writes the parts to a neighbouring file, which then takes the path's place.
void write_atomically(const std::filesystem::path& path,
                      std::initializer_list<std::string_view> parts);

}  // namespace planted
