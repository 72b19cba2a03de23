#pragma once

#include <functional>

#include "core/monitor.hpp"
#include "planted/recover.hpp"
#include "spike/decomposer.hpp"

namespace planted {

/// A method that finds one component. Both functions are told how many came before.
struct DisjointFinder {
  /// Among the indices that the residual still has.
  std::function<Component(int found)> find;
  /// May replace the union bound's p-value.
  std::function<void(Component&, int found)> retest = {};
};

/// The loop of Choo and d'Orsi's Algorithm 3: finds a component, tests it, and erases its slices
/// from the residual. Keeps the result up to date, in case the job is cancelled.
void find_disjoint(const DisjointFinder& finder, Residual& residual, Decomposer& decomposer,
                   Monitor& monitor, RecoverResult& result);

}  // namespace planted
