#include "planted/limits.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "limits/choose_t.hpp"
#include "limits/logarithms.hpp"
#include "limits/low_degree.hpp"
#include "limits/search_cost.hpp"
#include "limits/theorems.hpp"

namespace planted {
namespace {

LimitsOptions settled(LimitsOptions options) {
  constexpr Index most_n = 1'000'000'000'000;
  require(options.n >= 1 && options.n <= most_n, "n is {}; it must be between 1 and 1e12",
          options.n);
  require(options.order >= min_order && options.order <= max_order,
          "the order is {}; it must be between {} and {}", options.order, min_order, max_order);
  require(options.k >= 1 && options.k <= options.n, "k is {}; it must be between 1 and n, {}",
          options.k, options.n);
  check_snr(options.snr);
  if (!options.degree)
    options.degree = std::max(2, static_cast<int>(std::ceil(std::log(options.n))));
  require(options.degree >= 1 && options.degree <= most_norm_degree,
          "the degree is {}; it must be between 1 and {}", *options.degree, most_norm_degree);
  require(options.flatness >= 1 && options.flatness <= 1e6,
          "flatness is {}; it must be between 1 and 1e6", options.flatness);
  require(options.spikes >= 1 && options.spikes <= options.n / options.k,
          "spikes is {}; their supports are disjoint, so it must be between 1 and n / k, {}",
          options.spikes, options.n / options.k);
  require(options.ratio >= 1 && options.ratio <= 1e100,
          "the ratio is {}; it is the strongest over the weakest, between 1 and 1e100",
          options.ratio);
  require(options.spikes > 1 || options.ratio == 1, "a ratio of strengths needs several spikes");
  options.control.on_progress = {};
  return options;
}

LowDegreeBound low_degree_bound(const SpikeProblem& problem, const LimitsOptions& options,
                                Monitor& monitor) {
  const LowDegreeNorm norm(problem, options.prior, options.degree.value(), monitor);
  LowDegreeBound bound{.degree = norm.degree(),
                       .threshold = norm.threshold(),
                       .theorem_3 = low_degree_closed_form(problem, norm.degree())};
  if (options.snr) bound.log_advantage = norm.log_advantage(*options.snr);
  return bound;
}

BruteForceForecast forecast(const SpikeProblem& problem, const LimitsOptions& options, Index t,
                            const SearchPace& pace) {
  constexpr Index most_checked = 3;
  const BruteForceVariant variant{options.contraction, options.split};
  SpikeProblem with_sign = problem;
  with_sign.sign = 1;
  const SuccessPredictor known(with_sign, {t}, variant);
  const SuccessPredictor any(problem, {t}, variant);
  BruteForceForecast row{
      .t = t,
      .snr_50 = known.snr_for(0.5),
      .snr_90 = known.snr_for(working_chance),
      .checked = t <= most_checked && options.split,
      .guarantees = guarantees_for(problem, t, options.flatness, options.ratio),
      .log10_candidates = log_sign_vectors(options.n, t) / std::numbers::ln10,
      .log10_seconds = (pace.log_seconds(t) + std::log(options.spikes)) / std::numbers::ln10};
  row.snr_90_any_sign = problem.strength_has_sign() ? any.snr_for(working_chance) : row.snr_90;
  if (options.snr) row.success = any.chance(*options.snr);
  return row;
}

void forecast_brute_force(const SpikeProblem& problem, LimitsResult& result) {
  const LimitsOptions& options = result.settings;
  const SearchPace pace(problem, options.split);
  std::vector<Index> listed = listed_rungs(problem);
  if (options.snr)
    result.cheapest_t = cheapest_rung(problem, {options.contraction, options.split}, *options.snr);
  if (result.cheapest_t && !std::ranges::binary_search(listed, *result.cheapest_t))
    listed.insert(std::ranges::lower_bound(listed, *result.cheapest_t), *result.cheapest_t);
  result.brute_force.resize(listed.size());
  parallel_for(std::ssize(listed), [&](Index row) {
    result.brute_force[row] = forecast(problem, options, listed[row], pace);
  });
}

}  // namespace

LimitsResult limits(const LimitsOptions& options) {
  Monitor monitor(options.control);
  LimitsResult result{.settings = settled(options)};
  const SpikeProblem problem{.order = options.order, .sizes = {options.n}, .k = {options.k}};
  result.information_limit = all_or_nothing_limit(problem);
  result.fano = fano_bound(problem, options.snr);
  result.bytes = search_bytes(problem);
  result.installed_bytes = installed_memory();
  with_threads(options.control.threads, [&] { forecast_brute_force(problem, result); });
  result.low_degree = low_degree_bound(problem, result.settings, monitor);
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted
