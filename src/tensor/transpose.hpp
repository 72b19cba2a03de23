#pragma once

#include <cstdint>

#include "planted/tensor.hpp"

namespace planted {

/// A rectangle inside a larger row-major matrix.
template <class Entry>
struct Patch {
  Entry* corner;
  Index stride;
};

/// to[column][row] = from[row][column].
void transpose(Patch<const std::int8_t> from, Index rows, Index columns, Patch<std::int8_t> to);
void transpose(Patch<const float> from, Index rows, Index columns, Patch<float> to);

}  // namespace planted
