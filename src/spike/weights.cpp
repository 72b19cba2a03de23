#include "spike/weights.hpp"

#include <algorithm>

#include "core/eigenvector.hpp"

namespace planted {
namespace {

/// Power iteration is slow on a matrix whose eigenvalues are close, and cannot change its sign.
void improve_by_eigenvectors(const Gradient& gradient, const SpikeProblem& problem,
                             std::vector<Factor>& best, Monitor& monitor) {
  constexpr LanczosRule precise{.basis_size = 24, .most_restarts = 30, .tolerance = 1e-9};
  const std::vector<Index> support = best[0].support;
  normalise(best[0].weights);
  double best_merit = problem.merit(value_at(gradient, best));
  for (const int direction : problem.directions()) {
    const auto block = [&](std::span<const double> vector) {
      std::vector<Factor> point{{support, {vector.begin(), vector.end()}}};
      if (direction < 0) negate(point[0]);
      return gradient(point, 0, support);
    };
    const auto leading = top_eigenvector({std::ssize(support), block}, precise, monitor);
    if (!leading) continue;
    const std::vector<Factor> found{{support, *leading}};
    if (const double merit = problem.merit(value_at(gradient, found)); merit > best_merit) {
      best_merit = merit;
      best = found;
    }
  }
}

}  // namespace

Spike fit_weights(const Gradient& gradient, const SpikeProblem& problem, std::vector<Factor> start,
                  Monitor& monitor) {
  if (problem.symmetric() && problem.order == 2 && problem.nonnegative.none()) {
    improve_by_eigenvectors(gradient, problem, start, monitor);
  }
  return climb(
      gradient, problem, std::move(start),
      {.keep_support = true, .tolerance = 1e-13, .most_rounds = 1000, .monitor = &monitor});
}

}  // namespace planted
