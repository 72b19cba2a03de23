#include <algorithm>
#include <cmath>
#include <limits>

#include "io/job_document.hpp"
#include "planted/documents.hpp"
#include "planted/limits.hpp"

namespace planted {
namespace {

/// JSON has no infinity, and null would read as no answer.
double nearest_finite(double value) {
  return std::clamp(value, std::numeric_limits<double>::lowest(),
                    std::numeric_limits<double>::max());
}

Json low_degree_json(const LowDegreeBound& bound) {
  return {
      {"degree", bound.degree},
      {"log_advantage", bound.log_advantage ? Json(nearest_finite(*bound.log_advantage)) : Json()},
      {"threshold", nearest_finite(bound.threshold)},
      {"theorem_3_restored", or_null(bound.theorem_3)}};
}

Json forecast_json(const BruteForceForecast& row, bool several_spikes) {
  Json entry{{"t", row.t},
             {"snr_50", row.snr_50},
             {"snr_90", row.snr_90},
             {"snr_90_any_sign", row.snr_90_any_sign},
             {"checked", row.checked},
             {"seconds", nearest_finite(std::pow(10.0, row.log10_seconds))},
             {"log10_seconds", row.log10_seconds},
             {"log10_candidates", row.log10_candidates},
             {"theorem_1",
              {{"rate_restored", row.guarantees.theorem_1_rate},
               {"sufficient_derived", row.guarantees.theorem_1_explicit}}}};
  if (several_spikes) {
    entry["theorem_2"] = {{"rate_restored", row.guarantees.theorem_2_rate},
                          {"epsilon", row.guarantees.theorem_2_epsilon}};
  }
  if (row.success) entry["success"] = *row.success;
  return entry;
}

}  // namespace

std::string to_json(const LimitsResult& result) {
  const LimitsOptions& options = result.settings;
  const Json settings{{"n", options.n},
                      {"order", options.order},
                      {"k", options.k},
                      {"snr", or_null(options.snr)},
                      {"degree", or_null(options.degree)},
                      {"prior", name_of(options.prior)},
                      {"contraction", name_of(options.contraction)},
                      {"split", options.split},
                      {"flatness", options.flatness},
                      {"spikes", options.spikes},
                      {"ratio", options.ratio}};
  Json document{{"settings", settings},
                {"information_limit", result.information_limit},
                {"fano", {{"snr_50", result.fano.snr_50}, {"snr_90", result.fano.snr_90}}},
                {"low_degree", low_degree_json(result.low_degree)},
                {"brute_force", Json::array()}};
  for (const BruteForceForecast& row : result.brute_force)
    document["brute_force"].push_back(forecast_json(row, options.spikes > 1));
  if (options.snr) {
    document["fano"]["success"] = or_null(result.fano.success);
    document["cheapest_t"] = or_null(result.cheapest_t);
  }
  document["memory"] = {{"bytes", result.bytes}, {"fits", result.bytes <= result.installed_bytes}};
  return job_document("planted.limits", 1, result.status, std::move(document),
                      {.solve = result.seconds});
}

}  // namespace planted
