#pragma once

#include <cstdint>
#include <string_view>

namespace planted {

/// XXH3, which is the same on every machine and in every release.
std::uint64_t digest(std::string_view bytes);

}  // namespace planted
