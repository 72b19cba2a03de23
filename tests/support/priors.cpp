#include "support/priors.hpp"

#include <cmath>

namespace planted::testing {

std::vector<WeightedVector> every_draw(Index n, Index k, Prior prior) {
  const double density = static_cast<double>(k) / static_cast<double>(n);
  std::vector<WeightedVector> draws{{{}, 1}};
  for (Index index = 0; index < n; ++index) {
    for (std::size_t at = draws.size(); at-- > 0;) {
      for (const double sign : {1.0, -1.0}) {
        WeightedVector longer = draws[at];
        longer.vector.support.push_back(index);
        longer.vector.weights.push_back(sign / std::sqrt(k));
        longer.chance *= density / 2;
        draws.push_back(longer);
      }
      draws[at].chance *= 1 - density;
    }
  }
  if (prior == Prior::bernoulli) return draws;
  std::erase_if(draws, [&](const auto& draw) { return std::ssize(draw.vector.support) != k; });
  for (WeightedVector& draw : draws) draw.chance = 1.0 / static_cast<double>(draws.size());
  return draws;
}

}  // namespace planted::testing
