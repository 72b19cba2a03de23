#include <tsl/robin_set.h>

#include <algorithm>

#include "coordinate/sets.hpp"
#include "core/random.hpp"

namespace planted {
namespace {

std::uint64_t edge_hash(std::span<const Node> nodes) {
  std::uint64_t sum = 0;
  for (const Node node : nodes) sum += scatter_bits(scatter_bits(node));
  return sum;
}

void rewire_layer(EdgeSet& edges, int layer, RandomStream& random, Monitor& monitor) {
  constexpr Index sweeps = 3;
  const EdgeLayer& within = edges.layers[layer];
  const Index count = within.end - within.first;
  const auto nodes_of = [&](Index place) {
    return std::span(edges.members)
        .subspan(within.first_place + (place * within.size), within.size);
  };
  tsl::robin_set<std::uint64_t> present(2 * count);
  for (Index place = 0; place < count; ++place) present.insert(edge_hash(nodes_of(place)));
  for (Index step = 0; step < sweeps * count * within.size; ++step) {
    if (step % 65536 == 0 && monitor.should_stop()) throw Cancelled();
    const auto one = nodes_of(step % count);
    const auto other = nodes_of(random.below(count));
    const Index slot = random.below(within.size);
    Node& given = one[slot];
    Node& taken = other[edges.modes() > 1 ? slot : random.below(within.size)];
    if (std::ranges::count(one, taken) > 0 || std::ranges::count(other, given) > 0) continue;
    const std::array before{edge_hash(one), edge_hash(other)};
    std::swap(given, taken);
    const std::array after{edge_hash(one), edge_hash(other)};
    if (present.contains(after[0]) || present.contains(after[1])) {
      std::swap(given, taken);
      continue;
    }
    for (const std::uint64_t hash : before) present.erase(hash);
    present.insert(after.begin(), after.end());
  }
  for (Index place = 0; place < count; ++place) {
    std::ranges::sort(nodes_of(place));
    std::swap(edges.values[within.first + place],
              edges.values[within.first + random.below(place + 1)]);
  }
}

}  // namespace

EdgeSet shuffle_edges(EdgeSet edges, std::uint64_t seed, std::uint32_t copy, Monitor& monitor) {
  RandomStream random({.seed = seed, .purpose = Purpose::shuffle, .task = copy});
  for (int layer = 0; layer < edges.layer_count(); ++layer) {
    rewire_layer(edges, layer, random, monitor);
  }
  return edges;
}

}  // namespace planted
