#include "spike/beam_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/counting.hpp"

namespace planted {
namespace {

constexpr std::size_t most_steps = 96;
constexpr double most_stacked_floats = 0x1p23;
constexpr double least_width = 8;
constexpr double most_width = 0x1p22;  // 100 MB a step.

struct Stop {
  int factor;
  double volume;    ///< After the step.
  double surprise;  ///< -ln of the chance that a random member lies within the spike.
  double work;      ///< To extend one member.
  double chance;    ///< That the step's index and sign are planted, if the others are.
};

/// The chance that a random further index and sign of a factor is planted.
double chance(const SpikeProblem& problem, const std::vector<Index>& counts, int factor) {
  return static_cast<double>(problem.k[factor] - counts[factor]) /
         static_cast<double>(2 * (problem.sizes[factor] - counts[factor]));
}

double multisets_of(Index indices, int size) {
  return std::exp(log_binomial(indices + size - 1, size));
}

double rows_work(double rows, Index length) {
  return rows * (10 + (0.06 * static_cast<double>(length)));
}

double extension_work(const SpikeProblem& problem, const std::vector<Index>& counts, int factor) {
  const Index length = problem.sizes[factor];
  double rows = 0;
  if (problem.symmetric()) {
    rows = multisets_of(counts[0] + 1, problem.order - 2);
  } else {
    const double grown = static_cast<double>(std::max<Index>(1, counts[factor]));
    rows = std::pow(std::max(1.0, problem.volume(counts) / grown),
                    (problem.order - 2.0) / (problem.order - 1.0));
  }
  return 250 + (0.35 * static_cast<double>(length)) + rows_work(1.5 * rows, length);
}

/// The factor whose next index adds the most volume for its surprise, or -1 once all are full.
int cheapest_factor(const SpikeProblem& problem, const std::vector<Index>& counts) {
  int best = -1;
  double lowest = std::numeric_limits<double>::infinity();
  for (int factor = 0; factor < problem.factors(); ++factor) {
    if (counts[factor] == problem.k[factor]) continue;
    const double price =
        -std::log(chance(problem, counts, factor)) * static_cast<double>(counts[factor]);
    if (price < lowest) {
      lowest = price;
      best = factor;
    }
  }
  return best;
}

std::vector<Stop> choose_route(const SpikeProblem& problem) {
  std::vector<Index> counts(problem.factors());
  int factor = problem.longest_factor();
  double surprise = (1 - problem.factors()) * std::numbers::ln2;  // Signs that change nothing.
  for (int other = 0; other < problem.factors(); ++other) {
    if (problem.symmetric() || other != factor) {
      surprise -= std::log(chance(problem, counts, other));
      counts[other] = 1;
    }
  }
  if (problem.symmetric()) factor = cheapest_factor(problem, counts);

  std::vector<Stop> route;
  double stacked = 0;
  while (factor >= 0 && route.size() < most_steps &&
         (route.empty() || stacked < most_stacked_floats)) {
    Stop stop{.factor = factor,
              .volume = 0,
              .surprise = 0,
              .work = extension_work(problem, counts, factor),
              .chance = chance(problem, counts, factor)};
    surprise -= std::log(stop.chance);
    ++counts[factor];
    stop.volume = problem.volume(counts);
    stop.surprise = surprise;
    route.push_back(stop);
    for (int other = 0; other < problem.factors(); ++other) {
      if (problem.symmetric() || other != factor)
        stacked += static_cast<double>(problem.sizes[other]);
    }
    factor = cheapest_factor(problem, counts);
  }
  return route;
}

/// How rare the members within a spike are at a step, after their likelihood has favoured them, as
/// a logarithm. The spike's entries have the given squared size in noise deviations.
double barrier(const Stop& stop, double squared_entry) {
  return stop.surprise - (squared_entry * stop.volume / 2);
}

/// For a spike at the information limit, below which no search can tell it from noise.
double least_squared_entry(const SpikeProblem& problem) {
  return 2 * (problem.log_candidates() + 1) / problem.volume(problem.k);
}

/// For the weakest spike whose barrier this much work can climb.
double weakest_squared_entry(const SpikeProblem& problem, const std::vector<Stop>& route,
                             double work) {
  double squared_entry = least_squared_entry(problem);
  for (const Stop& stop : route) {
    squared_entry = std::max(squared_entry, 2 * (stop.surprise - std::log(work)) / stop.volume);
  }
  return squared_entry;
}

/// Within a spike, any further index may be planted. The log-likelihood ratio that it then gives is
/// ln(1 + exp(x)) up to a constant, for an x that is linear in its gain.
SoftHinge evidence_at(const Stop& stop, double new_cells, double squared_entry, double noise) {
  constexpr double reach_in_nats = 3;
  const double nat = noise / std::sqrt(squared_entry);
  const double level = (squared_entry * new_cells / 2) - std::log(stop.chance);
  return {static_cast<float>(nat * level), static_cast<float>(nat * reach_in_nats)};
}

}  // namespace

std::vector<BeamStep> plan_beam(const SpikeProblem& problem, double work, double noise) {
  const std::vector<Stop> route = choose_route(problem);
  const double squared_entry = weakest_squared_entry(problem, route, work);
  const auto height = [&](const Stop& stop) { return barrier(stop, squared_entry); };
  const auto peak = std::ranges::max_element(route, {}, height);

  // Past the peak the spike's members lead by more and more, so the beam can narrow.
  constexpr double taper = 0.25;
  std::vector<double> shares;
  double total = 0;
  for (auto stop = route.begin(); stop + 1 != route.end(); ++stop) {
    shares.push_back(stop < peak ? 1 : std::exp(taper * (height(*stop) - height(*peak))));
    total += shares.back() * (stop + 1)->work;
  }
  std::vector<BeamStep> steps;
  for (std::size_t step = 0; step < shares.size(); ++step) {
    const double width = std::clamp(work * shares[step] / total, least_width, most_width);
    steps.push_back({route[step].factor, static_cast<Index>(width), width * route[step + 1].work});
  }
  steps.push_back({route.back().factor, static_cast<Index>(least_width), 0});
  // A beam that reaches the information limit as it is would gain nothing.
  const bool looks_ahead = noise > 0 && squared_entry > least_squared_entry(problem);
  for (std::size_t step = 1; looks_ahead && step < steps.size(); ++step) {
    const double new_cells = route[step].volume - route[step - 1].volume;
    steps[step].evidence = evidence_at(route[step], new_cells, squared_entry, noise);
  }
  return steps;
}

double beam_threshold(const SpikeProblem& problem, double work) {
  return std::sqrt(weakest_squared_entry(problem, choose_route(problem), work) *
                   problem.volume(problem.k));
}

double default_work(const SpikeProblem& problem) {
  // Several times the cost of preparing the table, within limits that keep the wait short.
  const double affordable = std::clamp(10 * problem.volume(problem.sizes), 2e8, 2e9);
  // More than enough to climb the barrier at the information limit would be wasted.
  double peak = 0;
  const double squared_entry = least_squared_entry(problem);
  for (const Stop& stop : choose_route(problem))
    peak = std::max(peak, barrier(stop, squared_entry));
  return std::clamp(100 * std::exp(peak), 2e7, affordable);
}

std::vector<double> stage_works(const SpikeProblem& problem, double effort) {
  constexpr double growth = 6;
  const double least = effort * std::max(3e5, problem.volume(problem.sizes) / 16);
  std::vector<double> works{effort * default_work(problem)};
  while (works.front() / growth >= least) works.insert(works.begin(), works.front() / growth);
  return works;
}

double power_round_work(const SpikeProblem& problem) {
  double work = 0;
  for (int factor = 0; factor < problem.factors(); ++factor) {
    const double rows = problem.symmetric()
                            ? multisets_of(problem.k[0], problem.order - 1)
                            : problem.volume(problem.k) / static_cast<double>(problem.k[factor]);
    const Index length = problem.sizes[factor];
    work += 1000 + (2 * static_cast<double>(length)) + (1.5 * rows_work(rows, length));
  }
  return work;
}

double table_pass_work(const SpikeProblem& problem) {
  double work = 0;
  for (const Index length : problem.sizes) {
    const double rows = problem.symmetric()
                            ? multisets_of(length, problem.order - 1)
                            : problem.volume(problem.sizes) / static_cast<double>(length);
    work += 2 * rows_work(rows, length);
  }
  return work;
}

}  // namespace planted
