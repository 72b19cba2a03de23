#include "spike/size_search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "spike/beam_plan.hpp"
#include "spike/beam_stages.hpp"
#include "spike/refit.hpp"
#include "spike/spectral.hpp"
#include "spike/tail_bounds.hpp"

namespace planted {
namespace {

/// Each factor's k is its size to a power: one power for `odd_factor`, another for the rest.
SpikeProblem at_powers(SpikeProblem problem, double power, int odd_factor = no_mode,
                       double odd_power = 0) {
  for (int factor = 0; factor < problem.factors(); ++factor) {
    const Index size = problem.sizes[factor];
    const Index k = std::llround(std::pow(size, factor == odd_factor ? odd_power : power));
    problem.k[factor] = std::clamp(k, std::min<Index>(size, problem.symmetric() ? 2 : 1), size);
  }
  return problem;
}

struct Rung {
  SpikeProblem problem;
  double share;  ///< Of a stage's work.
};

/// A beam passes through every smaller size, and a climb that resizes goes on to the right one. So
/// a few sizes serve for all, with one more pair per mode for blocks that are thin or long in it.
std::vector<Rung> rungs_for(const SpikeProblem& model) {
  std::vector<Rung> rungs;
  const auto add = [&](const SpikeProblem& problem, double share) {
    const auto same = [&](const Rung& rung) { return rung.problem.k == problem.k; };
    const auto known = std::ranges::find_if(rungs, same);
    (known == rungs.end() ? rungs.emplace_back(Rung{problem, 0}) : *known).share += share;
  };
  add(at_powers(model, 0.5), 0.5);
  add(at_powers(model, 0.3), 0.1);
  add(at_powers(model, 0.7), 0.15);
  for (int factor = 0; factor < model.factors() && !model.symmetric(); ++factor) {
    add(at_powers(model, 0.75, factor, 0.1), 0.125 / model.factors());
    add(at_powers(model, 0.15, factor, 0.75), 0.125 / model.factors());
  }
  return rungs;
}

/// The search under one model.
class Ladder {
 public:
  Ladder(const Residual& residual, const SpikeProblem& model, const BeamSettings& settings,
         Monitor& monitor)
      : model_(&model),
        settings_(&settings),
        monitor_(&monitor),
        table_(byte_table(residual, model, monitor)),
        rounded_(gradient_of(*table_)),
        exact_(gradient_of(residual)),
        rungs_(rungs_for(model)) {
    for (const Rung& rung : rungs_) {
      stages_.emplace_back(*table_, rung.problem, settings.seed, monitor).skip_spectral_start();
    }
  }

  void run(double work, bool last) {
    constexpr double rounds_to_afford = 40;
    const bool spectral =
        !spectral_tried_ && (last || spectral_passes * table_pass_work(*model_) <= work);
    spectral_tried_ |= spectral;
    std::vector<std::vector<Spike>> reached(rungs_.size() + 1);
    parallel_for(std::ssize(reached), [&](Index at) {
      if (at == std::ssize(rungs_)) {
        const auto start =
            spectral ? spectral_start(*table_, at_powers(*model_, 1), *monitor_) : std::nullopt;
        if (!start) return;
        const Spike dense = climb(rounded_, at_powers(*model_, 1), *start,
                                  {.most_rounds = 12, .monitor = monitor_});
        // Fitting and testing a dense spike takes many passes, which a cancelled job cannot afford.
        if (!monitor_->cancelled()) reached[at] = {dense, resized(dense.modes)};
        return;
      }
      const double share = work * rungs_[at].share;
      if (at > 0 && share < rounds_to_afford * power_round_work(rungs_[at].problem)) return;
      if (rungs_[at].problem.symmetric() && rungs_[at].problem.k[0] == 1) return;
      BeamStages& stages = stages_[at];
      stages.run(share, last);
      reached[at] = {stages.flat().spike(), resized(stages.flat().spike().modes),
                     resized(stages.free().spike().modes)};
    });
    for (const std::vector<Spike>& spikes : reached) {
      for (const Spike& spike : spikes) offer(spike);
    }
    while (log_bound_ < 0 && narrow()) {
    }
  }

  /// Starts from the other model's best.
  void borrow(const Spike& other) {
    if (!model_->symmetric()) return offer(resized(std::vector(model_->order, other.modes[0])));
    for (const Factor& factor : other.modes) offer(resized({factor}));
  }

  /// The array itself has the last word, since the table is rounded.
  [[nodiscard]] Spike finish() const {
    return refit(exact_, *model_, {best_}, rule(Supports::kept, 1e-2))[0];
  }

  /// So far beyond chance, the best is part of a real spike, and the refit completes it. A small
  /// block can avoid the missing entries, and so meets the full noise.
  [[nodiscard]] bool clear() const {
    constexpr double clear_log_bound = -12;
    return log_bound_of(rounded_, *model_, best_,
                        settings_->sigma / std::sqrt(settings_->known_share)) < clear_log_bound;
  }

  [[nodiscard]] const Spike& best() const { return best_; }
  [[nodiscard]] double log_bound() const { return log_bound_; }

 private:
  [[nodiscard]] RefitRule rule(Supports supports, double tolerance) const {
    return {.supports = supports,
            .sigma = settings_->sigma,
            .tolerance = tolerance,
            .most_sweeps = 12,
            .monitor = monitor_};
  }

  [[nodiscard]] Spike resized(std::vector<Factor> start) const {
    // A few rounds fit the weights, and make the start one that the model allows.
    const SpikeProblem sized = model_->sized_like(start);
    const Spike fitted =
        climb(rounded_, sized, std::move(start), {.most_rounds = 2, .monitor = monitor_});
    return refit(rounded_, *model_, {fitted}, rule(Supports::resized, 0.3))[0];
  }

  /// In a matrix, any mixture of equally strong spikes fits as well as one of them. A climb at half
  /// the size must choose. Returns whether that did clearly better.
  bool narrow() {
    SpikeProblem halved = model_->sized_like(best_.modes);
    for (Index& k : halved.k) k = divide_up(k, 2);
    const double before = log_bound_;
    offer(resized(climb(rounded_, halved, best_.modes, {.monitor = monitor_}).modes));
    return log_bound_ < before - 1 && !monitor_->should_stop();
  }

  void offer(const Spike& spike) {
    const double bound = log_bound_of(rounded_, *model_, spike, settings_->sigma);
    if (!best_.modes.empty() && bound >= log_bound_) return;
    best_ = spike;
    log_bound_ = bound;
  }

  const SpikeProblem* model_;
  const BeamSettings* settings_;
  Monitor* monitor_;
  std::unique_ptr<Table> table_;
  Gradient rounded_;
  Gradient exact_;
  std::vector<Rung> rungs_;
  std::deque<BeamStages> stages_;
  bool spectral_tried_ = false;
  Spike best_;
  double log_bound_ = 0;
};

/// What a general spike must gain in log-likelihood over a symmetric one: a price for each index by
/// which a support differs, and for each further weight.
double price_of_generality(const Spike& general, const Factor& symmetric, Index side) {
  constexpr double least_price = 4;
  double price = least_price - static_cast<double>(symmetric.support.size());
  for (const Factor& factor : general.modes) {
    std::vector<Index> differing;
    std::ranges::set_symmetric_difference(factor.support, symmetric.support,
                                          std::back_inserter(differing));
    const Index k = std::ssize(factor.support);
    price +=
        static_cast<double>(k) +
        std::min(log_binomial(side, k), static_cast<double>(differing.size()) * std::log(side));
  }
  return price;
}

}  // namespace

Spike find_any_size(const Residual& residual, std::span<const SpikeProblem> models,
                    double general_lead, const BeamSettings& settings, Monitor& monitor) {
  monitor.begin_stage("preparing");
  std::deque<Ladder> ladders;
  for (const SpikeProblem& model : models) ladders.emplace_back(residual, model, settings, monitor);
  const std::vector<double> works = stage_works(at_powers(models.back(), 0.5), settings.effort);
  monitor.begin_stage("beam search", std::log(std::reduce(works.begin(), works.end())));
  for (const double work : works) {
    for (Ladder& ladder : ladders) ladder.run(work, work == works.back());
    if (ladders.size() > 1) {
      ladders[0].borrow(ladders[1].best());
      ladders[1].borrow(ladders[0].best());
    }
    if (std::ranges::any_of(ladders, &Ladder::clear) || monitor.should_stop()) break;
  }

  monitor.begin_stage("fitting weights");
  Spike first = ladders[0].finish();
  if (ladders.size() == 1) return first;
  const Spike second = ladders[1].finish();
  // Below this level the fits differ by their own imprecision.
  const double sigma = std::max(settings.sigma, 1e-4 * std::abs(second.strength));
  if (ladders[0].log_bound() >= 0 || ladders[1].log_bound() >= 0) {
    return ladders[1].log_bound() < std::min(0.0, ladders[0].log_bound()) ? second : first;
  }
  const double gain =
      (std::pow(second.strength / sigma, 2) - std::pow(first.strength / sigma, 2)) / 2;
  const bool general = std::abs(second.strength) > general_lead * std::abs(first.strength) &&
                       gain > price_of_generality(second, first.modes[0], models[0].sizes[0]);
  return general ? second : first;
}

double log_bound_of(const Gradient& gradient, const SpikeProblem& model, const Spike& spike,
                    double sigma) {
  constexpr double most_deviations = 1e100;
  std::vector<Factor> flat = spike.modes;
  for (Factor& factor : flat) {
    keep_signs(factor.weights);
    normalise(factor.weights);
  }
  const SpikeProblem sized = model.sized_like(spike.modes);
  const auto standard = [&](double value) {
    return std::min(model.merit(value) / sigma, most_deviations);
  };
  return log_size_price(sized) +
         log_search_bound(sized, standard(value_at(gradient, flat)), standard(spike.strength));
}

}  // namespace planted
