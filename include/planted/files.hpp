#pragma once

#include <filesystem>
#include <string_view>

#include "planted/tensor.hpp"

// Every function throws InputError with the path and the cause. Writing is atomic: the file is
// either complete or as it was before.
namespace planted {

/// Reads a .npy array of real numbers, of order 2 to 6. Little-endian float32 and float64 are
/// mapped without a copy.
[[nodiscard]] Tensor read_npy(const std::filesystem::path& path);

/// The same for entries in memory, whose type is spelled as in a .npy file, such as "<i4". They
/// must outlive the result.
[[nodiscard]] Tensor read_entries(std::string_view bytes, std::string_view type, const Shape& shape,
                                  Layout layout);

void write_npy(const std::filesystem::path& path, const TensorView& tensor);

void write_text(const std::filesystem::path& path, std::string_view text);

/// Throws now if a later write to this path could not work.
void check_writable(const std::filesystem::path& path);

}  // namespace planted
