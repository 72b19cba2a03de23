#pragma once

#include <Random123/threefry.h>

#include <array>
#include <cstdint>

#include "core/random.hpp"

namespace planted {

/// Normals are drawn this many at a time, whatever the vector width, so that all draw the same.
inline constexpr std::int64_t normal_batch_size = 64;

/// The four random words at position 2^32 high + low of a key's sequence. Threefry needs only
/// additions and rotations, so a loop over `low` compiles to vector code.
[[gnu::always_inline]] inline std::array<std::uint32_t, 4> random_block(RandomKey key,
                                                                        std::uint32_t high,
                                                                        std::uint32_t low) {
  const auto words = r123::Threefry4x32()(
      {{low, high, 0, 0}},
      {{static_cast<std::uint32_t>(key.seed), static_cast<std::uint32_t>(key.seed >> 32U),
        static_cast<std::uint32_t>(key.purpose), key.task}});
  return {words.v[0], words.v[1], words.v[2], words.v[3]};
}

}  // namespace planted
