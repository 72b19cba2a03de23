#pragma once

#include <filesystem>
#include <string>

#include "planted/coordinate_files.hpp"

// What a file of data holds (docs/inputs.md).
namespace planted {

struct FileInfo {
  RecoverInput input;
  Index stored = 0;   ///< Cells of a dense array, or the entries or edges that are listed.
  Index missing = 0;  ///< Of those.
  double sum = 0;     ///< Of the others.
  std::optional<double> least = {};
  std::optional<double> most = {};
  double read_seconds = 0;
  double seconds = 0;  ///< After reading.
};

/// Reads as read_recover_input does, except that text which could be a matrix or something else is
/// described as the matrix, with a remark. Throws InputError, also for an infinite entry.
[[nodiscard]] FileInfo inspect(const std::filesystem::path& path, const InputOptions& options = {});

[[nodiscard]] std::string to_json(const FileInfo& info);

}  // namespace planted
