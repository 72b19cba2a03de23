#pragma once

#include <span>

#include "io/entries.hpp"

namespace planted {

struct NpyHeader {
  std::string dtype;              ///< As NumPy spells it; empty for records.
  std::optional<EntryType> type;  ///< If the entries are real numbers.
  Shape shape;
  Layout layout;
  std::size_t size;  ///< The bytes before the entries.
};

bool is_npy(std::string_view bytes);

/// Needs only the start of the file.
NpyHeader parse_npy_header(std::string_view bytes);

/// An array of any order.
Tensor parse_npy(const MappedFile& file);

void write_npy_integers(const std::filesystem::path& path, std::span<const int> integers);

}  // namespace planted
