#pragma once

#include <vector>

#include "planted/tensor.hpp"

namespace planted {

enum class Model {
  automatic,   ///< On a cube, symmetric for one k and chosen from the data for none; else general.
  symmetric,   ///< strength * x (x) ... (x) x, with one sparse vector x.
  general,     ///< strength * x_1 (x) ... (x) x_p, with one sparse vector per mode.
  hypergraph,  ///< A set of nodes with more edges among them than their degrees explain.
};

/// As a sparsity, leaves its mode dense.
inline constexpr Index all_indices = -1;

/// A sparse vector.
struct Factor {
  std::vector<Index> support;   ///< Ascending, from 0.
  std::vector<double> weights;  ///< One per index of the support.

  bool operator==(const Factor&) const = default;
};

/// A sparse rank-one tensor.
struct Spike {
  double strength = 0;
  /// Unit vectors: one in the symmetric model, one per mode in the general model.
  std::vector<Factor> modes;

  bool operator==(const Spike&) const = default;
};

}  // namespace planted
