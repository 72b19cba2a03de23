#pragma once

#include <string_view>

#include "core/buffer.hpp"
#include "core/require.hpp"

namespace planted {

/// Throws InputError if the machine has fewer bytes. `need` opens the message, as in "this needs".
inline void require_memory(double bytes, std::string_view need) {
  require(bytes <= installed_memory(), "{} {:.3g} GB of memory, and the machine has {:.3g} GB",
          need, bytes / 1e9, installed_memory() / 1e9);
}

}  // namespace planted
