#include "io/spike_json.hpp"
#include "planted/detect.hpp"
#include "planted/documents.hpp"

namespace planted {
namespace {

Json outcome_json(const TestOutcome& outcome) {
  Json entry{{"test", name_of(outcome.test)}, {"statistic", outcome.statistic}};
  entry.update(significance_json(outcome.significance));
  if (const auto& polynomial = outcome.polynomial) {
    entry.update({{"snr", polynomial->snr},
                  {"log_advantage", polynomial->log_advantage},
                  {"vectors", polynomial->vectors},
                  {"exact", polynomial->exact}});
  }
  return entry;
}

Json detect_settings_json(const DetectOptions& options) {
  Json tests = Json::array();
  for (const DetectionTest test : options.tests) tests.push_back(name_of(test));
  return {{"tests", tests},
          {"alpha", options.alpha},
          {"k", options.k},
          {"model", name_of(options.model)},
          {"sign", name_of(options.sign)},
          {"sigma", or_null(options.sigma)},
          {"effort", options.effort},
          {"center", options.center},
          {"scale", options.scale},
          {"degree", options.degree},
          {"snr", or_null(options.snr)},
          {"prior", name_of(options.prior)},
          {"samples", or_null(options.samples)},
          {"simulations", options.simulations},
          {"seed", options.seed},
          {"time_limit", options.control.time_limit}};
}

}  // namespace

std::string to_json(const DetectResult& result, double read_seconds) {
  Json document{{"shape", result.shape},
                {"settings", detect_settings_json(result.settings)},
                {"detected", result.detected}};
  document.update(significance_json(result.overall));
  document.update({{"tests", Json::array()}, {"skipped", Json::array()}});
  for (const TestOutcome& outcome : result.tests)
    document["tests"].push_back(outcome_json(outcome));
  for (const SkippedTest& skipped : result.skipped)
    document["skipped"].push_back({{"test", name_of(skipped.test)}, {"reason", skipped.reason}});
  return job_document("planted.detect", 1, result.status, std::move(document),
                      {read_seconds, result.seconds});
}

}  // namespace planted
