#include "spike/power.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include "spike/largest_entries.hpp"

namespace planted {
namespace {

bool is_flat(const Factor& factor) {
  return std::ranges::all_of(factor.weights, [&](double weight) {
    return std::abs(weight) == std::abs(factor.weights[0]);
  });
}

class Climb {
 public:
  Climb(const Gradient& gradient, const SpikeProblem& problem, const ClimbRule& rule)
      : gradient_(&gradient),
        problem_(&problem),
        rule_(&rule),
        round_cells_(cells_per_round(problem, rule.keep_support)) {}

  /// Each factor in turn takes its best value given the others, so the value never falls.
  [[nodiscard]] Spike alternate(std::vector<Factor> start) const {
    Spike spike{.strength = 0, .modes = std::move(start)};
    // The longest factor gains most from the others, and a start may say nothing about it.
    const int first = problem_->longest_factor();
    for (int round = 0; may_run(round); ++round) {
      bool settled = true;
      for (int turn = 0; turn < problem_->factors(); ++turn) {
        const int factor = (first + turn) % problem_->factors();
        const std::vector<double> slope = slope_at(spike.modes, factor);
        Factor next = truncate(slope, spike.modes[factor], factor);
        spike.strength = along(slope, next);
        settled &= close(next, spike.modes[factor]);
        spike.modes[factor] = std::move(next);
      }
      if (settled) break;
    }
    return spike;
  }

  /// One factor in all modes can overshoot. A step that loses is redone with more of the present
  /// vector mixed in, which in the end always gains.
  [[nodiscard]] Spike iterate(std::vector<Factor> start) const {
    std::vector<double> slope = slope_at(start, 0);
    const double initial = along(slope, start[0]);
    const int direction = problem_->direction_for(initial);
    Spike spike{.strength = initial, .modes = std::move(start)};
    bool feasible = std::ssize(spike.modes[0].support) == problem_->k[0] &&
                    (!rule_->flat || is_flat(spike.modes[0]));
    double shift = 0;
    for (int round = 0; may_run(round); ++round) {
      const std::vector next{
          truncate(shifted(slope, direction, shift, spike.modes[0]), spike.modes[0], 0)};
      const bool settled = close(next[0], spike.modes[0]);
      std::vector<double> next_slope = slope_at(next, 0);
      const double value = along(next_slope, next[0]);
      if (!feasible || direction * value > direction * spike.strength) {
        spike = {.strength = value, .modes = next};
        slope = std::move(next_slope);
        feasible = true;
      } else {
        shift = std::max({2 * shift, std::abs(spike.strength), std::abs(value)});
      }
      if (settled) break;
    }
    return spike;
  }

 private:
  [[nodiscard]] bool may_run(int round) const {
    // A spike converges in a few rounds. Only noise in a huge block meets the limit on cells.
    constexpr int few_rounds = 12;
    constexpr double most_cells = 1e9;
    constexpr double negligible_cells = 1e7;
    const double spent = round * round_cells_;
    if (round >= rule_->most_rounds || (round >= few_rounds && spent > most_cells)) return false;
    return spent < negligible_cells || !rule_->monitor->should_stop();
  }

  /// Over every index, or over the support alone when that is kept.
  [[nodiscard]] std::vector<double> slope_at(std::span<const Factor> factors, int factor) const {
    return (*gradient_)(factors, factor,
                        rule_->keep_support ? factors[factor].support : std::span<const Index>());
  }

  [[nodiscard]] Index place(const Factor& factor, std::size_t at) const {
    return rule_->keep_support ? static_cast<Index>(at) : factor.support[at];
  }

  [[nodiscard]] double along(std::span<const double> slope, const Factor& factor) const {
    double sum = 0;
    for (std::size_t at = 0; at < factor.weights.size(); ++at) {
      sum += slope[place(factor, at)] * factor.weights[at];
    }
    return sum;
  }

  [[nodiscard]] std::vector<double> shifted(std::vector<double> slope, int direction, double shift,
                                            const Factor& factor) const {
    for (double& entry : slope) entry *= direction;
    for (std::size_t at = 0; at < factor.weights.size(); ++at) {
      slope[place(factor, at)] += shift * factor.weights[at];
    }
    return slope;
  }

  [[nodiscard]] Factor truncate(const std::vector<double>& slope, const Factor& present,
                                int factor) const {
    Factor next = rule_->keep_support
                      ? Factor{present.support, slope}
                      : best_entries(slope, problem_->k[factor], problem_->nonnegative[factor]);
    if (problem_->nonnegative[factor]) drop_negative(next.weights);
    if (rule_->flat) keep_signs(next.weights);
    normalise(next.weights);
    return next;
  }

  [[nodiscard]] bool close(const Factor& first, const Factor& second) const {
    return first.support == second.support && 1 - dot(first, second) < rule_->tolerance;
  }

  const Gradient* gradient_;
  const SpikeProblem* problem_;
  const ClimbRule* rule_;
  double round_cells_;
};

}  // namespace

double cells_per_round(const SpikeProblem& problem, bool keep_support) {
  constexpr double cells_per_score = 20;
  double cells = 0;
  for (int mode = 0; mode < problem.order; ++mode) {
    const int factor = mode % problem.factors();
    const Index scores = keep_support ? problem.k[factor] : problem.sizes[factor];
    cells +=
        static_cast<double>(scores) *
        (cells_per_score + (problem.volume(problem.k) / static_cast<double>(problem.k[factor])));
  }
  return cells;
}

Gradient gradient_of(const Table& table) {
  return [&table](std::span<const Factor> factors, int factor, std::span<const Index> indices) {
    const Index length = table.fibres(factor).length();
    std::vector<float> scaled = padded_vector(length);
    table.contract(factors, factor, scaled.data());
    const double unit = 1 / table.scale();
    std::vector<double> slope(indices.empty() ? length : indices.size());
    for (Index at = 0; at < std::ssize(slope); ++at) {
      slope[at] = unit * scaled[indices.empty() ? at : indices[at]];
    }
    return slope;
  };
}

Gradient gradient_of(const Residual& residual) {
  return [&residual](std::span<const Factor> factors, int factor, std::span<const Index> indices) {
    const auto all = every_index(indices.empty() ? residual.geometry().shape()[factor] : 0);
    const auto contract = [&](int mode) {
      return residual.contract(factors, mode, indices.empty() ? all : indices);
    };
    return factors.size() == 1 ? mean_over_modes(residual.order(), contract) : contract(factor);
  };
}

std::vector<double> mean_over_modes(int order,
                                    const std::function<std::vector<double>(int)>& contract) {
  std::vector<double> mean = contract(0);
  for (int mode = 1; mode < order; ++mode) {
    std::ranges::transform(mean, contract(mode), mean.begin(), std::plus());
  }
  for (double& entry : mean) entry /= order;
  return mean;
}

Spike climb(const Gradient& gradient, const SpikeProblem& problem, std::vector<Factor> start,
            const ClimbRule& rule) {
  for (int factor = 0; factor < problem.factors(); ++factor) {
    std::vector<double>& weights = start[factor].weights;
    if (problem.nonnegative[factor]) {
      if (std::reduce(weights.begin(), weights.end()) < 0) negate(start[factor]);
      drop_negative(weights);
    }
    normalise(weights);
  }
  // Otherwise a non-negative factor could only turn away from the start.
  const int last_free = problem.last_signed_factor();
  if (problem.nonnegative.any() && last_free >= 0 && value_at(gradient, start) < 0) {
    negate(start[last_free]);
  }
  const Climb climber(gradient, problem, rule);
  return problem.symmetric() ? climber.iterate(std::move(start))
                             : climber.alternate(std::move(start));
}

double value_at(const Gradient& gradient, std::span<const Factor> factors) {
  const std::vector<double> slope = gradient(factors, 0, factors[0].support);
  return std::inner_product(slope.begin(), slope.end(), factors[0].weights.begin(), 0.0);
}

}  // namespace planted
