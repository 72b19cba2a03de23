#include "core/random.hpp"

#include <unordered_map>

#include "core/threefry.hpp"

namespace planted {

std::uint64_t RandomStream::bits() {
  const std::uint64_t half = drawn_ % 2;
  if (half == 0) block_ = random_block(key_, drawn_ >> 33U, static_cast<std::uint32_t>(drawn_ / 2));
  ++drawn_;
  return (std::uint64_t{block_[2 * half]} << 32U) | block_[(2 * half) + 1];
}

double RandomStream::uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

std::int64_t RandomStream::below(std::int64_t bound) {
  return static_cast<std::int64_t>((static_cast<__uint128_t>(bits()) * bound) >> 64U);
}

std::vector<std::int64_t> RandomStream::distinct(std::int64_t count, std::int64_t bound) {
  // A Fisher-Yates shuffle that stores only the places it has disturbed.
  std::unordered_map<std::int64_t, std::int64_t> moved;
  const auto at = [&](std::int64_t place) { return moved.try_emplace(place, place).first->second; };
  std::vector<std::int64_t> chosen(count);
  for (std::int64_t place = 0; place < count; ++place) {
    const std::int64_t other = place + below(bound - place);
    chosen[place] = at(other);
    moved[other] = at(place);
  }
  return chosen;
}

}  // namespace planted
