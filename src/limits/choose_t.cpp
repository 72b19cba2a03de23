#include "limits/choose_t.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/require.hpp"
#include "limits/search_cost.hpp"
#include "spike/exact_search.hpp"

namespace planted {
namespace {

Index top_rung(const SpikeProblem& problem) {
  if (problem.symmetric()) return problem.k[0];
  Index top = 2 - problem.k[search_order(problem).back()];
  for (const Index k : problem.k) top += k - 1;
  return top;
}

struct WeakestFound {
  std::vector<Index> t;
  double snr;
};

/// Among the rungs whose work is within the budget. The first always counts as within.
WeakestFound most_sensitive(const SpikeProblem& problem, const BruteForceVariant& variant,
                            double log_budget) {
  WeakestFound best{.t = {}, .snr = std::numeric_limits<double>::infinity()};
  for (const Index rung : listed_rungs(problem)) {
    const std::vector<Index> t = t_at_rung(problem, rung);
    if (rung > 1 && log_search_work(problem, t) > log_budget) continue;
    const double snr = SuccessPredictor(problem, t, variant).snr_for(working_chance);
    if (snr < best.snr) best = {t, snr};
  }
  return best;
}

}  // namespace

std::vector<Index> t_at_rung(const SpikeProblem& problem, Index rung) {
  if (problem.symmetric()) return {rung};
  std::vector<Index> t(problem.factors(), 1);
  const int closed = search_order(problem).back();
  t[closed] = problem.k[closed];
  for (int factor = 0; rung > 1; factor = (factor + 1) % problem.factors()) {
    if (t[factor] == problem.k[factor]) continue;
    ++t[factor];
    --rung;
  }
  return t;
}

std::vector<Index> listed_rungs(const SpikeProblem& problem) {
  constexpr Index all_listed = 16;
  constexpr double most_further = 8;
  const Index top = top_rung(problem);
  const double doublings = std::log2(static_cast<double>(top) / all_listed);
  const Index growth = std::llround(std::exp2(std::max(1.0, std::ceil(doublings / most_further))));
  std::vector<Index> rungs;
  for (Index rung = 1; rung < top; rung = rung < all_listed ? rung + 1 : rung * growth)
    rungs.push_back(rung);
  rungs.push_back(top);
  return rungs;
}

std::optional<Index> cheapest_rung(const SpikeProblem& problem, const BruteForceVariant& variant,
                                   double snr) {
  const auto works = [&](Index rung) {
    return SuccessPredictor(problem, t_at_rung(problem, rung), variant).chance(snr) >=
           working_chance;
  };
  Index failing = 0;
  for (Index rung : listed_rungs(problem)) {
    if (!works(rung)) {
      failing = rung;
      continue;
    }
    while (rung - failing > 1) {
      const Index middle = (rung + failing) / 2;
      (works(middle) ? rung : failing) = middle;
    }
    return rung;
  }
  return {};
}

std::vector<Index> choose_t(const SpikeProblem& problem, const RecoverOptions& options) {
  check_snr(options.snr);
  const BruteForceVariant variant{.contraction = options.contraction, .split = options.split};
  if (!options.snr) {
    const double budget = work_in_a_few_seconds / options.components.value_or(1);
    return most_sensitive(problem, variant, std::log(budget)).t;
  }
  if (const auto rung = cheapest_rung(problem, variant, *options.snr))
    return t_at_rung(problem, *rung);
  const WeakestFound best =
      most_sensitive(problem, variant, std::numeric_limits<double>::infinity());
  reject(
      "at snr {} no t is predicted to succeed {:.0f}% of the time; the least that any needs is "
      "{:.4g}, at t = {}. The beam method finds weaker signals",
      *options.snr, 100 * working_chance, best.snr, fmt::join(best.t, ","));
}

void check_snr(std::optional<double> snr) {
  require(!snr || (*snr >= 0 && *snr <= 1e100), "snr is {}; it must be between 0 and 1e100",
          snr.value_or(0));
}

}  // namespace planted
