#include "limits/search_cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/counting.hpp"
#include "core/distributions.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "limits/logarithms.hpp"
#include "spike/conductor.hpp"

namespace planted {
namespace {

// The prices of a step of the search, fitted to runs at every order.
constexpr double work_per_step = 48;
constexpr double work_per_row = 40;
constexpr double work_per_entry = 1.35;

/// Of visiting every node at one depth of the symmetric search. A step adds a row for each multiset
/// over the path, from the last pick on.
double log_level_work(Index n, int order, Index t, Index depth) {
  const double rows = std::exp(log_choose(depth + order - 2, order - 2));
  const double length = static_cast<double>(n) / static_cast<double>(t);
  return log_sign_vectors(n - t + depth, depth) +
         std::log(work_per_step + (rows * (work_per_row + (work_per_entry * length))));
}

/// The share of the nodes one pick short that the pair bound fails to rule out. Their values are
/// normal, and must come within the bound's slack of the best that noise reaches.
double log_unpruned_share(Index n, int order, Index size) {
  constexpr double usual_magnitude = 1.3;  // Of a term of the bound, in its deviations.
  const auto t = static_cast<double>(size);
  const double p = order;
  const double best = std::sqrt(std::pow(t, p) * 2 * log_sign_vectors(n, size));
  const double last_gain =
      std::sqrt(p * std::pow(t - 1.5, p - 1) * 2 * std::log1p(static_cast<double>(n) / t));
  const double terms = std::exp(log_choose(size + order - 4, order - 2));
  const double coupling = usual_magnitude * std::sqrt(terms * p * (p - 1) * std::pow(t - 1, p - 2));
  return log_normal_tail((best - last_gain - coupling) / std::pow(t - 1, p / 2));
}

double log_symmetric_work(Index n, int order, Index t) {
  if (t <= 2) return std::log(n);
  return log_add(log_level_work(n, order, t, t - 2),
                 log_level_work(n, order, t, t - 1) + log_unpruned_share(n, order, t));
}

/// Of a real search, its table included.
double seconds_to_search(Index side, int order, Index t, bool split) {
  const Shape shape(order, side);
  std::vector<float> noise(Geometry(shape, Layout::c).cells());
  fill_normal({.seed = 0, .purpose = Purpose::sample}, 0, noise);
  Monitor clock({});
  Residual residual({noise.data(), shape});
  residual.measure(clock);
  const Split added(shape, true, order - 1, 1, 0);
  const Copy copy{&residual, split ? &added : nullptr, 1};
  const SpikeProblem problem{.order = order, .sizes = {side}, .k = {t}};
  Incumbent incumbent(copy, problem);
  Conductor().conduct({copy, &problem, &incumbent, [&](const Trade& trade) {
                         search_symmetric(copy, problem, incumbent, trade, clock);
                       }});
  return clock.seconds();
}

}  // namespace

double log_search_work(const SpikeProblem& problem, const std::vector<Index>& t) {
  if (problem.symmetric()) return log_symmetric_work(problem.sizes[0], problem.order, t[0]);
  SpikeProblem search = problem;
  search.k = t;
  const int closed = search_order(search).back();
  double log_work =
      std::log(work_per_step + (work_per_entry / 3 * static_cast<double>(problem.sizes[closed])));
  for (int factor = 0; factor < problem.factors(); ++factor) {
    if (factor != closed) log_work += log_sign_vectors(problem.sizes[factor], t[factor]);
  }
  return log_work;
}

double search_bytes(const SpikeProblem& problem) {
  return sizeof(float) * problem.volume(problem.sizes) *
         (1 + (1 / static_cast<double>(factorial(problem.order - 1))));
}

SearchPace::SearchPace(const SpikeProblem& problem, bool split) : problem_(problem) {
  constexpr double probed_cells = 1.1e6;
  constexpr double probed_work_per_thread = 2e7;
  constexpr Index probed_t = 6;
  const int order = problem.order;
  const auto widest = static_cast<Index>(std::pow(probed_cells, 1.0 / order));
  // The first search also starts the threads.
  seconds_per_cell_ = std::min(seconds_to_search(widest, order, 1, split),
                               seconds_to_search(widest, order, 1, split)) /
                      std::pow(widest, order);
  const auto work = [&](Index side) { return std::exp(log_symmetric_work(side, order, probed_t)); };
  Index side = probed_t + 1;
  while (side < widest && work(side) < probed_work_per_thread * thread_count()) ++side;
  const double seconds = seconds_to_search(side, order, probed_t, split);
  seconds_per_work_ =
      std::max(seconds / 2, seconds - (seconds_per_cell_ * std::pow(side, order))) / work(side);
}

double SearchPace::log_seconds(Index t) const {
  return log_add(std::log(seconds_per_cell_ * problem_.volume(problem_.sizes)),
                 std::log(seconds_per_work_) + log_search_work(problem_, {t}));
}

}  // namespace planted
