#include "io/job_document.hpp"
#include "planted/documents.hpp"
#include "planted/sweep.hpp"

namespace planted {
namespace {

Json parameters_json(const SweepResult& result, const std::vector<std::string>& values) {
  Json named = Json::object();
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at].empty()) continue;
    const Json number = Json::parse(values[at], nullptr, false);
    named[result.parameters[at]] = number.is_number() ? number : Json(values[at]);
  }
  return named;
}

Json estimate_json(const std::optional<SweepEstimate>& estimate) {
  if (!estimate) return {};
  return {{"value", estimate->value},
          {"low", or_null(estimate->low)},
          {"high", or_null(estimate->high)}};
}

Json sweep_cell_json(const SweepResult& result, const SweepCell& cell) {
  Json medians = Json::object();
  for (std::size_t at = 0; at < cell.medians.size(); ++at)
    medians[result.outcomes[at]] = cell.medians[at];
  return {{"parameters", parameters_json(result, cell.values)},
          {"trials", cell.trials},
          {"successes", cell.successes},
          {"timed_out", cell.timed_out},
          {"rate", estimate_json(cell.rate)},
          {"medians", medians}};
}

}  // namespace

std::string to_json(const SweepResult& result) {
  const SweepOptions& options = result.settings;
  Json cells = Json::array();
  for (const SweepCell& cell : result.cells) cells.push_back(sweep_cell_json(result, cell));
  Json thresholds = Json::array();
  for (const SweepThreshold& threshold : result.thresholds) {
    thresholds.push_back({{"parameters", parameters_json(result, threshold.values)},
                          {"at_50", estimate_json(threshold.at_50)},
                          {"at_90", estimate_json(threshold.at_90)}});
  }
  Json refusals = Json::array();
  for (const auto& [reason, trials] : result.refusals)
    refusals.push_back({{"reason", reason}, {"trials", trials}});
  const Json document{
      {"settings",
       {{"model", name_of(options.model)},
        {"grid", options.grid},
        {"trials", options.trials},
        {"success", options.success},
        {"trial_time_limit", options.trial_time_limit},
        {"seed", options.seed}}},
      {"trials",
       {{"planned", result.planned}, {"resumed", result.resumed}, {"added", result.added}}},
      {"signal", result.signal},
      {"cells", cells},
      {"thresholds", thresholds},
      {"refusals", refusals}};
  return job_document("planted.sweep", 1, result.status, document,
                      {result.read_seconds, result.seconds});
}

}  // namespace planted
