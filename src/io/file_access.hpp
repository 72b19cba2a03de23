#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "core/require.hpp"

namespace planted {

/// A file's bytes, mapped read-only.
struct MappedFile {
  std::string_view bytes;
  std::shared_ptr<const void> mapping;
  bool on_disk = false;  ///< Otherwise the bytes are a copy in memory.

  /// Gives back the memory under a part that has been read. It can still be read again.
  void release(std::string_view part) const;
};

MappedFile map_file(const std::filesystem::path& path);

/// Also takes pipes, and "-" for standard input, which it copies.
MappedFile map_or_copy(const std::filesystem::path& path);

MappedFile bytes_in_memory(std::string bytes);

/// What a gzip file holds, or any other file as it is.
MappedFile unpacked(const MappedFile& file);

/// Returns parse(unpacked(file)), and puts the file's name before any complaint about it.
template <class Parse>
auto naming_file(const std::filesystem::path& path, const MappedFile& file, const Parse& parse) {
  try {
    return parse(unpacked(file));
  } catch (const InputError& error) {
    reject("{}: {}", path == "-" ? "standard input" : path.string(), error.what());
  }
}

using ByteSink = std::function<void(std::string_view)>;

/// Writes the parts to a neighbouring file, which then takes the path's place.
void write_atomically(const std::filesystem::path& path,
                      const std::function<void(const ByteSink&)>& give_parts);
void write_atomically(const std::filesystem::path& path,
                      std::initializer_list<std::string_view> parts);

}  // namespace planted
