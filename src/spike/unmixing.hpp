#pragma once

#include <vector>

#include "planted/spike.hpp"

namespace planted {

/// A sum of spikes in a matrix has many other decompositions, and least squares cannot choose among
/// them. Mixes overlapping pairs, keeping their sum, wherever that leaves fewer weights above the
/// noise. The supports of a mixed pair become their union. Returns whether any pair was mixed.
bool unmix(std::vector<Spike>& spikes, double sigma);

}  // namespace planted
