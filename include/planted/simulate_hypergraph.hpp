#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "planted/coordinates.hpp"
#include "planted/simulate.hpp"

namespace planted {

struct SimulateHypergraphOptions {
  Index n = 0;    ///< Nodes. Required.
  int order = 3;  ///< Nodes in an edge; 2 to 6.
  Index k = 0;    ///< Nodes in the planted set; at least the order, or 0 for none.
  /// The chance of an edge among nodes of rate 1. If absent, that which gives them 20 edges each,
  /// or a tenth if that is less.
  std::optional<double> density = {};
  double inside = 1;  ///< The chance of an edge within the planted set.
  Index hubs = 0;     ///< Nodes outside the planted set whose rate is multiplied by hub_rate.
  double hub_rate = 10;
  /// Above 2: rates have mean 1 and follow a power law with this exponent. If absent, they are 1.
  std::optional<double> power_law = {};
  std::uint64_t seed = 0;
  Control control = {};  ///< A simulation that is cut short has no edges.
};

struct SimulatedHypergraph {
  Status status = Status::done;
  /// The last node has an edge, so that a file of the edges implies the number of nodes.
  Hypergraph hypergraph;
  Truth truth;  ///< The strength is the number of edges inside, and the weights are flat.
  SimulateHypergraphOptions settings;  ///< With the density as used.
  double seconds = 0;
};

/// Draws each edge independently. Outside the planted set, its chance is the density times the
/// product of its nodes' rates, or 1 if that is less. Throws InputError.
[[nodiscard]] SimulatedHypergraph simulate_hypergraph(const SimulateHypergraphOptions& options);

/// The truth, with the settings that made it.
[[nodiscard]] std::string to_json(const SimulatedHypergraph& simulated);

}  // namespace planted
