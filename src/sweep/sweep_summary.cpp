#include "sweep/sweep_summary.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "io/cells.hpp"
#include "sweep/rates.hpp"

namespace planted {
namespace {

double median_or_nan(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

SweepCell summarise_cell(const SweepGrid& grid, Index number,
                         const std::vector<TrialOutcome>& outcomes, const SuccessRule& succeeded) {
  SweepCell cell{.values = grid.values(number)};
  std::vector<std::vector<double>> columns(grid.experiment().outcomes.size());
  for (Index trial = number; trial < grid.trials(); trial += grid.cells()) {
    const auto& [status, values] = outcomes[trial];
    if (values.empty()) continue;
    ++cell.trials;
    cell.timed_out += status == Status::done ? 0 : 1;
    cell.successes += succeeded(values) ? 1 : 0;
    for (std::size_t at = 0; at < columns.size(); ++at) columns[at].push_back(values[at]);
  }
  if (cell.trials > 0) cell.rate = success_rate(cell.successes, cell.trials);
  std::ranges::transform(columns, std::back_inserter(cell.medians), median_or_nan);
  return cell;
}

std::vector<SweepThreshold> thresholds_of(const std::vector<SweepCell>& cells, std::size_t signal) {
  std::vector<SweepThreshold> thresholds;
  std::vector<std::vector<RatePoint>> curves;
  std::map<std::vector<std::string>, std::size_t> places;
  for (const SweepCell& cell : cells) {
    std::vector<std::string> others = cell.values;
    const double strength = parse_cell(std::exchange(others[signal], ""), {}).value();
    if (strength <= 0) continue;
    const auto [place, is_new] = places.emplace(others, curves.size());
    if (is_new) {
      thresholds.push_back({.values = others});
      curves.emplace_back();
    }
    curves[place->second].push_back({strength, cell.successes, cell.trials});
  }
  if (curves.size() == cells.size()) return {};
  parallel_for(std::ssize(curves), [&](Index curve) {
    std::ranges::sort(curves[curve], {}, &RatePoint::signal);
    thresholds[curve].at_50 = crossing(curves[curve], 0.5);
    thresholds[curve].at_90 = crossing(curves[curve], 0.9);
  });
  return thresholds;
}

}  // namespace

SuccessRule::SuccessRule(std::string_view text, const Experiment& experiment) {
  const std::size_t begin = std::min(text.find_first_of("<=>"), text.size());
  const std::size_t end = std::min(text.find_first_not_of("<=>", begin), text.size());
  const std::string_view relation = text.substr(begin, end - begin);
  outcome_ = std::ranges::find(experiment.outcomes, trimmed(text.substr(0, begin))) -
             experiment.outcomes.begin();
  bound_ = parse_cell(trimmed(text.substr(end)), {}).value_or(NAN);
  require(outcome_ < experiment.outcomes.size() && std::isfinite(bound_) &&
              is_one_of(relation, {"<", "<=", "=", "==", ">=", ">"}),
          "success is {}; it must compare an outcome with a number, as in {}. The outcomes are {}",
          cited(text), experiment.success, fmt::join(experiment.outcomes, ", "));
  allows_less_ = relation.starts_with('<');
  allows_equal_ = relation.ends_with('=');
  allows_more_ = relation.starts_with('>');
}

void summarise(const SweepGrid& grid, const std::vector<TrialOutcome>& outcomes,
               const SuccessRule& succeeded, SweepResult& result) {
  result.parameters = grid.columns();
  result.parameters.resize(grid.experiment().axes.size());
  result.outcomes = grid.experiment().outcomes;
  result.signal = grid.experiment().signal;
  for (Index number = 0; number < grid.cells(); ++number) {
    SweepCell cell = summarise_cell(grid, number, outcomes, succeeded);
    if (cell.trials > 0) result.cells.push_back(std::move(cell));
  }
  result.thresholds =
      thresholds_of(result.cells, std::ranges::find(result.parameters, result.signal) -
                                      result.parameters.begin());
}

}  // namespace planted
