#include "detect/traces.hpp"

#include <cmath>
#include <numbers>

#include "core/distributions.hpp"
#include "core/parallel.hpp"
#include "limits/logarithms.hpp"
#include "limits/low_degree.hpp"
#include "tensor/multisets.hpp"

namespace planted {
namespace {

/// A weighted sum of independent orbits.
struct Projection {
  double sum = 0;
  double variance = 0;

  void add(double weight, const OrbitSum& orbit) {
    sum += weight * orbit.sum;
    variance += weight * weight * orbit.cells;
  }
};

/// Calls visit(multiset, cell) for each multiset of order / 2 indices, with a cell that begins with
/// two of each, ascending.
template <class Visit>
void for_each_pairing(const NormalCube& cube, Visit visit) {
  Cell elements{};
  const auto multiset = std::span(elements).first(cube.order() / 2);
  for (; multiset.back() < cube.side(); Multisets::advance(multiset)) {
    Cell cell{};
    for (std::size_t at = 0; at < 2 * multiset.size(); ++at) cell[at] = multiset[at / 2];
    visit(multiset, cell);
  }
}

}  // namespace

// A cell's weight is the prior's mean of the spike there, which is in proportion to the chance that
// its different indices all lie in the support.
TestOutcome degree_1_test(const NormalCube& cube, const DetectOptions& options, Monitor& monitor) {
  monitor.throw_if_cancelled();
  const Index n = cube.side();
  const std::vector<double> log_sets =
      log_shared_sets(n, options.k.empty() ? n : options.k[0], options.prior, cube.order() / 2);
  std::array<double, max_order> chances{};
  for (Index size = 1; size < std::ssize(log_sets); ++size)
    chances[size] = std::exp((log_sets[size] - log_choose(n, size)) / 2);

  RandomStream ties(cube.key(options.seed, 0));
  Projection trace;
  for_each_pairing(cube, [&](std::span<const Index> multiset, const Cell& cell) {
    Index different = 1;
    for (std::size_t at = 1; at < multiset.size(); ++at)
      different += multiset[at] == multiset[at - 1] ? 0 : 1;
    trace.add(chances[different], cube.orbit(cell, ties));
  });
  const double score = trace.variance > 0 ? trace.sum / std::sqrt(trace.variance) : 0;
  const double log_p_value = options.sign == Sign::any
                                 ? std::numbers::ln2 + log_normal_tail(std::abs(score))
                                 : log_normal_tail(options.sign == Sign::positive ? score : -score);
  return {DetectionTest::degree_1, score, cube.significance(log_p_value)};
}

// The odd index of a cell says which entry of the trace it belongs to, so those are independent.
TestOutcome degree_2_test(const NormalCube& cube, const DetectOptions& options, Monitor& monitor) {
  std::vector<Projection> trace(cube.side());
  parallel_for(cube.side(), [&](Index odd) {
    monitor.throw_if_cancelled();
    RandomStream ties(cube.key(options.seed, odd));
    Projection entry;
    for_each_pairing(cube, [&](std::span<const Index> multiset, Cell cell) {
      int place = cube.order() - 1;
      for (; place > 0 && cell[place - 1] > odd; --place) cell[place] = cell[place - 1];
      cell[place] = odd;
      const auto cells = static_cast<double>(orderings(std::span(cell).first(cube.order())));
      entry.add(static_cast<double>(orderings(multiset)) / cells, cube.orbit(cell, ties));
    });
    trace[odd] = entry;
  });
  std::erase_if(trace, [](const Projection& entry) { return entry.variance == 0; });
  double squares = 0;
  for (const Projection& entry : trace) squares += entry.sum * entry.sum / entry.variance;
  return {DetectionTest::degree_2, squares,
          cube.significance(log_chi_square_tail(std::ssize(trace), squares))};
}

// Two more degrees of freedom add one term of a Poisson law.
double log_chi_square_tail(Index freedom, double value) {
  if (value <= 0) return 0;
  double sum =
      freedom % 2 == 1 ? std::numbers::ln2 + log_normal_tail(std::sqrt(value)) : log_of_zero;
  for (Index fewer = freedom % 2; fewer < freedom; fewer += 2) {
    const double half = static_cast<double>(fewer) / 2;
    sum = log_add(sum, (half * std::log(value / 2)) - (value / 2) - log_gamma(half + 1));
  }
  return sum;
}

}  // namespace planted
