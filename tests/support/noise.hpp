#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "support/arrays.hpp"

// Arrays of irregular noise with spikes in them, made without the library.
namespace planted::testing {

enum class NoiseKind { gaussian, student, rare_counts, counts, uneven_slices, offset, missing };

inline const std::vector<NoiseKind> every_noise{
    NoiseKind::gaussian,      NoiseKind::student, NoiseKind::rare_counts, NoiseKind::counts,
    NoiseKind::uneven_slices, NoiseKind::offset,  NoiseKind::missing};

Array noise_of(NoiseKind kind, const Shape& shape, std::uint64_t seed);

/// Copies each entry with ascending indices to the other orders of them.
Array mirrored(Array array);

void hide_share(Array& array, double share, std::uint64_t seed);

/// sqrt(2 ln K) for the K flat signed candidates. One k stands for the symmetric model.
double information_limit(const Shape& shape, const std::vector<Index>& k);

struct Planting {
  std::vector<std::vector<Index>> sizes;  ///< One list per spike.
  double limits = 3;                      ///< Strength, over the information limit.
  bool overlap = false;  ///< Each support shares half its indices with the one before.
  bool positive = false;
  std::uint64_t seed = 0;
};

/// Adds flat spikes, and returns them.
std::vector<Spike> plant(Array& array, const Planting& planting);

/// Whether the components have exactly the spikes' supports, in any order.
bool same_supports(const RecoverResult& result, const std::vector<Spike>& spikes);

/// The share of the known entries' sum of squares, about the offset, that the result leaves.
double unexplained(const Array& array, const RecoverResult& result);

}  // namespace planted::testing
