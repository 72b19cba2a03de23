#pragma once

#include <cstdint>
#include <span>
#include <variant>

#include "planted/tensor.hpp"

// Vector passes over consecutive entries. None reads or writes past the range it is given.
namespace planted {

/// Consecutive entries of an array.
using Run = std::variant<std::span<const float>, std::span<const double>>;

/// Of at least one entry. Skips NaN.
double largest_magnitude(Run entries);

enum class Write { replace, add };

/// Writes or adds scale * entries to `out`. Integer output is rounded, and must be in range.
void encode(Run entries, double scale, Write write, float* out);
void encode(Run entries, double scale, Write write, std::int16_t* out);
void encode(Run entries, double scale, Write write, std::int8_t* out);
void encode(std::span<const std::int16_t> entries, double scale, std::int8_t* out);

}  // namespace planted
