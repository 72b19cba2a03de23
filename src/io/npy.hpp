#pragma once

#include <span>

#include "io/file_access.hpp"
#include "planted/tensor.hpp"

namespace planted {

bool is_npy(const MappedFile& file);

/// A matrix, or a vector as one column. Integers and booleans become doubles.
Tensor npy_table(const MappedFile& file);

void write_npy_integers(const std::filesystem::path& path, std::span<const int> integers);

}  // namespace planted
