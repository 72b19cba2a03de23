#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// Counter-based random numbers: a draw depends on the seed and its position, never on the thread.
namespace planted {

/// Keeps the draws for different uses independent when one seed is given to all of them.
enum class Purpose : std::uint32_t {
  planted_spikes,
  planted_noise,
  split,
  starts,
  sample,
  points,
  planted_clusters,
  shuffle,
  planted_edges,
  planted_samples,
  prior
};

struct RandomKey {
  std::uint64_t seed;
  Purpose purpose;
  std::uint32_t task = 0;

  bool operator==(const RandomKey&) const = default;
};

/// Writes entries first, first + 1, ... of the key's endless sequence of standard normals.
void fill_normal(RandomKey key, std::int64_t first, std::span<float> out);

class RandomStream {
 public:
  explicit RandomStream(RandomKey key) : key_(key) {}

  std::uint64_t bits();
  double uniform();                        ///< In [0, 1).
  std::int64_t below(std::int64_t bound);  ///< In [0, bound).
  int sign() { return (bits() & 1U) != 0 ? 1 : -1; }
  /// `count` different numbers below `bound`, in random order.
  std::vector<std::int64_t> distinct(std::int64_t count, std::int64_t bound);

 private:
  RandomKey key_;
  std::uint64_t drawn_ = 0;
  std::array<std::uint32_t, 4> block_{};
};

}  // namespace planted
