#include "support/points.hpp"

#include <map>

#include "core/rows.hpp"

namespace planted::testing {

Labelled simulated(SimulateMixtureOptions options) {
  options.precision = Precision::float64;
  SimulatedMixture mixture = simulate_mixture(options);
  return {Rows(mixture.points.view).read(indices_between(0, options.n)), std::move(mixture.labels)};
}

double adjusted_rand(std::span<const int> first, std::span<const int> second) {
  std::map<std::pair<int, int>, int> both;
  std::map<int, int> firsts;
  std::map<int, int> seconds;
  double shared = 0;
  double in_first = 0;
  double in_second = 0;
  for (std::size_t row = 0; row < first.size(); ++row) {
    shared += both[{first[row], second[row]}]++;
    in_first += firsts[first[row]]++;
    in_second += seconds[second[row]]++;
  }
  const auto rows = static_cast<double>(first.size());
  const double chance = in_first * in_second / (rows * (rows - 1) / 2);
  return (shared - chance) / (((in_first + in_second) / 2) - chance);
}

}  // namespace planted::testing
