#include "spike/largest_entries.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "tensor/geometry.hpp"

namespace planted {

Factor largest_entries(std::span<const double> entries, Index count) {
  if (count == std::ssize(entries)) return {every_index(count), {entries.begin(), entries.end()}};
  // The least of the maxima of `count` interleaved groups is reached by at least `count` entries,
  // and usually by only a few times more.
  std::vector<double> magnitudes(count);
  for (Index first = 0; first + count <= std::ssize(entries); first += count) {
    for (Index group = 0; group < count; ++group) {
      magnitudes[group] = std::max(magnitudes[group], std::abs(entries[first + group]));
    }
  }
  const double floor = std::ranges::min(magnitudes);
  std::vector<Index> contenders;
  contenders.reserve(8 * count);
  for (Index index = 0; index < std::ssize(entries); ++index) {
    if (std::abs(entries[index]) >= floor) contenders.push_back(index);
  }

  magnitudes.resize(contenders.size());
  std::ranges::transform(contenders, magnitudes.begin(),
                         [&](Index index) { return std::abs(entries[index]); });
  const auto last = magnitudes.begin() + count - 1;
  std::ranges::nth_element(magnitudes, last, std::greater());
  Index ties_left = std::count(magnitudes.begin(), last + 1, *last);
  Factor kept;
  kept.support.reserve(count);
  kept.weights.reserve(count);
  for (const Index index : contenders) {
    const double magnitude = std::abs(entries[index]);
    if (magnitude > *last || (magnitude == *last && ties_left-- > 0)) {
      kept.support.push_back(index);
      kept.weights.push_back(entries[index]);
    }
  }
  return kept;
}

Factor best_entries(std::span<const double> entries, Index count, bool nonnegative) {
  if (!nonnegative) return largest_entries(entries, count);
  std::vector<double> raised(entries.begin(), entries.end());
  const double lowest = std::min(0.0, std::ranges::min(entries));
  for (double& entry : raised) entry -= lowest;
  Factor kept = largest_entries(raised, count);
  std::ranges::transform(kept.support, kept.weights.begin(),
                         [&](Index index) { return entries[index]; });
  return kept;
}

Factor largest_entries(std::span<const double> entries, std::span<const Index> indices,
                       Index count) {
  Factor kept = largest_entries(entries, count);
  for (Index& place : kept.support) place = indices[place];
  return kept;
}

}  // namespace planted
