#include "sweep/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace planted {

std::uint64_t digest(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace planted
