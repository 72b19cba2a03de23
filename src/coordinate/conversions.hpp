#pragma once

#include "planted/coordinates.hpp"

// Between the storages. Coordinate tensors must have been checked.
namespace planted {

/// In C order.
Tensor expand(const CoordinateTensor& tensor);

/// Whether no entry's indices fall, or none's rise: the way to list half of a symmetric array.
bool is_triangular(const CoordinateTensor& tensor);

/// Whether each entry is listed in every order of its indices, and some have no index twice.
bool lists_every_order(const CoordinateTensor& tensor);

/// The entries without a repeated index, as edges, with their values multiplied by `scale`.
Hypergraph fold(const CoordinateTensor& tensor, double scale);

}  // namespace planted
