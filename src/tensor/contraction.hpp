#pragma once

#include <span>
#include <variant>
#include <vector>

#include "tensor/geometry.hpp"

namespace planted {

/// Contracts every mode but `free_mode` with its sparse factor, and returns the entries at the
/// ascending `indices`. Reads only the cells that these touch, and sums in double.
std::vector<double> contract_dense(std::variant<const float*, const double*> data,
                                   const Geometry& geometry, std::span<const Factor> factors,
                                   int free_mode, std::span<const Index> indices);

}  // namespace planted
