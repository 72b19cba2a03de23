#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "planted/tensor.hpp"

namespace planted {

/// What the user calls one mode of an array, and its indices. Either may be empty.
struct ModeNames {
  std::string mode = {};
  std::vector<std::string> indices = {};

  bool operator==(const ModeNames&) const = default;
};

/// Reads names for an array of this shape (docs/formats.md), and returns one entry per mode. A file
/// holds every mode, as JSON or as the columns of a table, or else one mode, with a name per line.
/// Throws InputError.
[[nodiscard]] std::vector<ModeNames> read_names(std::span<const std::filesystem::path> paths,
                                                const Shape& shape);

}  // namespace planted
