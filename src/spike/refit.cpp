#include "spike/refit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "spike/largest_entries.hpp"
#include "spike/sizes.hpp"

namespace planted {
namespace {

double dense_dot(std::span<const double> slope, const Factor& factor) {
  double sum = 0;
  for (std::size_t at = 0; at < factor.support.size(); ++at) {
    sum += slope[factor.support[at]] * factor.weights[at];
  }
  return sum;
}

void add_multiple(std::span<double> slope, double multiple, const Factor& factor) {
  for (std::size_t at = 0; at < factor.support.size() && multiple != 0; ++at) {
    slope[factor.support[at]] += multiple * factor.weights[at];
  }
}

/// The difference of two lists of spikes, to first order: each strength, and each factor times it.
std::vector<double> difference(std::span<const Spike> after, std::span<const Spike> before,
                               const SpikeProblem& problem) {
  std::vector<double> change;
  for (std::size_t number = 0; number < after.size(); ++number) {
    const double strength = after[number].strength;
    change.push_back(strength - before[number].strength);
    for (int factor = 0; factor < problem.factors(); ++factor) {
      change.resize(change.size() + problem.sizes[factor]);
      const auto part = std::span(change).last(problem.sizes[factor]);
      add_multiple(part, strength, after[number].modes[factor]);
      add_multiple(part, -strength, before[number].modes[factor]);
    }
  }
  return change;
}

/// Goes on from the spikes by a share of their last step, on the same supports.
void extrapolate(std::span<Spike> spikes, std::span<const Spike> before, double share,
                 const SpikeProblem& problem) {
  for (std::size_t number = 0; number < spikes.size(); ++number) {
    Spike& spike = spikes[number];
    spike.strength += share * (spike.strength - before[number].strength);
    for (int factor = 0; factor < problem.factors(); ++factor) {
      Factor& mode = spike.modes[factor];
      for (std::size_t at = 0; at < mode.weights.size(); ++at) {
        const double old = weight_at(before[number].modes[factor], mode.support[at]);
        if (old != 0) mode.weights[at] += share * (mode.weights[at] - old);
      }
      if (problem.nonnegative[factor]) drop_negative(mode.weights);
      normalise(mode.weights);
    }
  }
}

/// The inner product of two sums of spikes, in this unit of strength.
double inner_product(std::span<const Spike> first, std::span<const Spike> second, int order,
                     double unit) {
  double sum = 0;
  for (const Spike& one : first) {
    for (const Spike& other : second) {
      sum += (one.strength / unit) * (other.strength / unit) *
             alignment(one.modes, other.modes, order);
    }
  }
  return sum;
}

class JointFit {
 public:
  JointFit(const Gradient& gradient, const SpikeProblem& problem, const RefitRule& rule,
           std::vector<Spike> spikes)
      : gradient_(&gradient), problem_(&problem), rule_(&rule), spikes_(std::move(spikes)) {}

  // Nearly parallel spikes converge slowly, so the sweeps gather momentum until one turns back.
  std::vector<Spike> run() {
    constexpr int resizing_sweeps = 60;  // Sizes can flicker for ever.
    constexpr int few_sweeps = 12;       // Enough for a spike on its own.
    constexpr double most_cells = 4e9;
    double cells = 0;
    double streak = 0;
    std::vector<Spike> reached = spikes_;
    std::vector<Spike> earlier = spikes_;
    for (int sweep = 0; sweep < rule_->most_sweeps; ++sweep) {
      resizes_ = rule_->supports == Supports::resized && sweep < resizing_sweeps;
      const std::vector<Spike> start = spikes_;
      update_each_factor();
      const std::vector<Spike> before = std::exchange(reached, spikes_);
      const std::vector<double> step = difference(reached, before, *problem_);
      const std::vector<double> pull = difference(reached, start, *problem_);
      cells += cells_per_sweep();
      if (is_small(step) && is_small(pull)) break;
      if ((sweep + 1) % few_sweeps == 0 && has_stalled(std::exchange(earlier, reached))) break;
      if ((sweep >= few_sweeps && cells > most_cells) || rule_->monitor->should_stop()) break;
      const double agreement =
          std::transform_reduce(step.begin(), step.end(), pull.begin(), 0.0, std::plus(),
                                [unit = unit()](double first, double second) {
                                  return (first / unit) * (second / unit);
                                });
      streak = sweep >= few_sweeps && agreement > 0 ? streak + 1 : 0;
      if (streak > 0) extrapolate(spikes_, before, streak / (streak + 3), *problem_);
    }
    return reached;
  }

 private:
  void update_each_factor() {
    for (int turn = 0; turn < problem_->factors(); ++turn) {
      const int factor = (problem_->longest_factor() + turn) % problem_->factors();
      if (rule_->before_update && (turn == 0 || many_missing())) rule_->before_update(spikes_);
      problem_->symmetric() ? update_symmetric() : update_general(factor);
    }
  }

  /// The array's contractions do not depend on this factor, so several passes share them.
  void update_general(int factor) {
    constexpr int passes = 4;
    std::vector<std::vector<double>> slopes;
    std::vector<std::vector<double>> alignments;
    for (const Spike& spike : spikes_) {
      slopes.push_back((*gradient_)(spike.modes, factor, {}));
      alignments.push_back(alignments_with(spike.modes, factor));
    }
    for (int pass = 0; pass < (spikes_.size() > 1 && !many_missing() ? passes : 1); ++pass) {
      for (std::size_t number = 0; number < spikes_.size(); ++number) {
        std::vector<double> slope = slopes[number];
        const bool overlaps = remove_others(number, factor, alignments[number], slope);
        if (pass > 0 && !overlaps) continue;
        Spike& spike = spikes_[number];
        favour_newcomers(spike.modes[factor], slope);
        Factor next = choose(spike.modes[factor], slope, factor, overlaps, resizes_ && pass == 0);
        if (problem_->nonnegative[factor]) drop_negative(next.weights);
        const bool vanished = std::ranges::all_of(next.weights, [](double w) { return w == 0; });
        normalise(next.weights);
        spike.strength = vanished ? 0 : dense_dot(slope, next);
        if (!vanished) spike.modes[factor] = std::move(next);
      }
    }
  }

  void update_symmetric() {
    for (std::size_t number = 0; number < spikes_.size(); ++number) {
      bool overlaps = false;
      const Gradient own = [&](std::span<const Factor> factors, int /*factor*/,
                               std::span<const Index> indices) {
        std::vector<double> slope = (*gradient_)(factors, 0, {});
        overlaps |= remove_others(number, 0, alignments_with(factors, 0), slope);
        favour_newcomers(spikes_[number].modes[0], slope);
        if (indices.empty()) return slope;
        std::vector<double> chosen(indices.size());
        std::ranges::transform(indices, chosen.begin(), [&](Index index) { return slope[index]; });
        return chosen;
      };
      Spike& spike = spikes_[number];
      std::vector<double> slope = own(spike.modes, 0, {});
      SpikeProblem sized = problem_->sized_like(spike.modes);
      if (resizes_) {
        const int direction = problem_->direction_for(dense_dot(slope, spike.modes[0]));
        for (double& entry : slope) entry *= direction;
        sized.k[0] = size_for(slope, 0);
      }
      spike = climb(own, sized, spike.modes,
                    {.keep_support = !moves(overlaps),
                     .tolerance = 1e-15,
                     .most_rounds = 3,
                     .monitor = rule_->monitor});
    }
  }

  [[nodiscard]] std::vector<double> alignments_with(std::span<const Factor> modes,
                                                    int factor) const {
    std::vector<double> alignments(spikes_.size());
    std::ranges::transform(spikes_, alignments.begin(), [&](const Spike& other) {
      return alignment(modes, other.modes, problem_->order, factor);
    });
    return alignments;
  }

  /// Returns whether any other spike had a part in the slope.
  [[nodiscard]] bool remove_others(std::size_t number, int factor,
                                   std::span<const double> alignments,
                                   std::span<double> slope) const {
    bool any = false;
    for (std::size_t other = 0; other < spikes_.size(); ++other) {
      if (other == number || alignments[other] == 0) continue;
      add_multiple(slope, -spikes_[other].strength * alignments[other],
                   spikes_[other].modes[factor]);
      any = true;
    }
    return any;
  }

  [[nodiscard]] bool many_missing() const { return rule_->known_share < 0.75; }

  /// Missing entries follow the fit, and so speak only for the indices that it has.
  void favour_newcomers(const Factor& present, std::span<double> slope) const {
    if (rule_->known_share == 1) return;
    for (double& entry : slope) entry /= rule_->known_share;
    for (const Index index : present.support) slope[index] *= rule_->known_share;
  }

  [[nodiscard]] bool moves(bool overlaps) const {
    return rule_->supports == Supports::overlapping ? overlaps : rule_->supports != Supports::kept;
  }

  [[nodiscard]] Index size_for(std::span<const double> slope, int factor) const {
    // Symmetrising divides the variance by the order.
    const double noise =
        rule_->sigma / std::sqrt(rule_->known_share * problem_->modes_per_factor());
    return choose_size(slope, noise, problem_->nonnegative[factor]);
  }

  [[nodiscard]] Factor choose(Factor present, std::span<const double> slope, int factor,
                              bool overlaps, bool resizes) const {
    if (moves(overlaps)) {
      const Index count = resizes ? size_for(slope, factor) : std::ssize(present.support);
      return best_entries(slope, count, problem_->nonnegative[factor]);
    }
    std::ranges::transform(present.support, present.weights.begin(),
                           [&](Index index) { return slope[index]; });
    return present;
  }

  /// The least change that counts.
  [[nodiscard]] double unit() const {
    constexpr double precision = 1e-9;
    double strongest = 0;
    for (const Spike& spike : spikes_) strongest = std::max(strongest, std::abs(spike.strength));
    return (rule_->tolerance * rule_->sigma) + (precision * strongest);
  }

  [[nodiscard]] bool is_small(std::span<const double> change) const {
    double squares = 0;
    for (const double least = unit(); const double part : change)
      squares += std::pow(part / least, 2);
    return squares <= 1;
  }

  /// Along a flat valley the spikes move on, though their sum hardly changes.
  [[nodiscard]] bool has_stalled(std::span<const Spike> earlier) const {
    const double least = rule_->least_progress * rule_->sigma;
    const auto product = [&](std::span<const Spike> first, std::span<const Spike> second) {
      return inner_product(first, second, problem_->order, least);
    };
    if (least == 0) return false;
    // Rounding would decide for a sum that dwarfs the noise.
    const double size = product(spikes_, spikes_);
    return size < 1e12 && size - (2 * product(spikes_, earlier)) + product(earlier, earlier) < 1;
  }

  [[nodiscard]] double cells_per_sweep() const {
    constexpr double cells_per_score = 100;
    double cells = 0;
    for (const Spike& spike : spikes_) {
      const SpikeProblem sized = problem_->sized_like(spike.modes);
      cells += cells_per_round(sized, false) * (problem_->symmetric() ? 5 : 1);
      cells += cells_per_score * static_cast<double>(spikes_.size());
    }
    return cells;
  }

  const Gradient* gradient_;
  const SpikeProblem* problem_;
  const RefitRule* rule_;
  std::vector<Spike> spikes_;
  bool resizes_ = false;
};

}  // namespace

std::vector<Spike> refit(const Gradient& gradient, const SpikeProblem& problem,
                         std::vector<Spike> spikes, const RefitRule& rule) {
  return JointFit(gradient, problem, rule, std::move(spikes)).run();
}

bool cancel_out(std::span<const Spike> spikes, int order) {
  double unit = 1e-300;
  for (const Spike& spike : spikes) unit = std::max(unit, std::abs(spike.strength));
  double apart = 0;
  for (const Spike& spike : spikes) apart += std::pow(spike.strength / unit, 2);
  return apart > 2 * inner_product(spikes, spikes, order, unit);
}

}  // namespace planted
