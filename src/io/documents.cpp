#include "planted/documents.hpp"

#include "io/spike_json.hpp"

namespace planted {
namespace {

constexpr std::string_view recover_format = "planted.recover";
constexpr std::string_view truth_format = "planted.truth";
constexpr int format_version = 1;

/// A single factor takes the first mode's names.
Json names_json(const Factor& factor, std::size_t mode, std::span<const ModeNames> names) {
  if (mode >= names.size() || names[mode].indices.empty()) return {};
  Json list = Json::array();
  for (const Index index : factor.support) list.push_back(names[mode].indices.at(index));
  return list;
}

Json spike_json(const Spike& spike, std::span<const ModeNames> names = {}) {
  Json modes = Json::array();
  for (const Factor& factor : spike.modes) {
    const Json named = names_json(factor, modes.size(), names);
    modes.push_back({{"support", factor.support}, {"weights", factor.weights}});
    if (!named.is_null()) modes.back()["names"] = named;
  }
  return {{"strength", spike.strength}, {"modes", modes}};
}

Json search_json(const Search& search, std::span<const ModeNames> names) {
  Json supports = Json::array();
  Json signs = Json::array();
  Json named = Json::array();
  for (const Factor& factor : search.modes) {
    named.push_back(names_json(factor, named.size(), names));
    supports.push_back(factor.support);
    signs.push_back(std::vector<int>(factor.weights.begin(), factor.weights.end()));
  }
  const bool symmetric = search.modes.size() == 1;
  Json entry{{"support", symmetric ? supports[0] : supports},
             {"signs", symmetric ? signs[0] : signs},
             {"value", search.value},
             {"exact", search.exact},
             {"log10_candidates", search.log10_candidates}};
  if (!names.empty()) entry["names"] = symmetric ? named[0] : named;
  return entry;
}

Json component_json(const Component& component, std::span<const ModeNames> names) {
  Json entry{{"strength", component.strength}};
  entry.update(significance_json(component.significance));
  entry["variance_share"] = component.variance_share;
  entry["k"] = Json::array();
  for (const Factor& factor : component.modes) entry["k"].push_back(factor.support.size());
  entry.update(spike_json(component, names));
  if (component.search) entry["search"] = search_json(*component.search, names);
  if (component.upper_bound) entry["upper_bound"] = *component.upper_bound;
  return entry;
}

Json settings_json(const RecoverOptions& options) {
  Json settings{{"model", name_of(options.model)},
                {"method", name_of(options.method)},
                {"k", options.k.empty() ? Json() : Json(options.k)},
                {"components", or_null(options.components)},
                {"sign", name_of(options.sign)},
                {"sigma", or_null(options.sigma)},
                {"alpha", options.alpha},
                {"test", name_of(options.test)},
                {"nonnegative", options.nonnegative},
                {"center", options.center},
                {"scale", options.scale},
                {"seed", options.seed},
                {"time_limit", options.control.time_limit}};
  if (options.test == SignificanceTest::permutation)
    settings["permutations"] = options.permutations;
  if (options.method == Method::beam) {
    settings["effort"] = options.effort;
  } else if (options.method == Method::brute_force) {
    settings["t"] = options.t;
    settings["choose_t"] = options.choose_t;
    settings["snr"] = or_null(options.snr);
    settings["split"] = options.split;
    if (options.model == Model::symmetric) settings["contraction"] = name_of(options.contraction);
  }
  if (options.restarts) settings["restarts"] = *options.restarts;
  if (options.shrinkage) settings["shrinkage"] = *options.shrinkage;
  return settings;
}

Truth parse_truth(const ReadJson& document) {
  Truth truth{.shape = integers_of<Index>(document.at("shape")), .components = {}};
  for (const ReadJson& component : document.at("components")) {
    Spike& spike = truth.components.emplace_back();
    spike.strength = component.at("strength");
    for (const ReadJson& mode : component.at("modes")) {
      spike.modes.push_back({integers_of<Index>(mode.at("support")), mode.at("weights")});
    }
  }
  return truth;
}

}  // namespace

Json significance_json(const Significance& significance) {
  return {{"p_value", significance.p_value()},
          {"log_p_value", significance.log_p_value},
          {"null", name_of(significance.null)},
          {"p_value_is", significance.proved ? "proved" : "calibrated"}};
}

Json score_json(const Score& score) {
  Json spikes = Json::array();
  for (const SpikeScore& spike : score.spikes) {
    spikes.push_back({{"component", or_null(spike.component)},
                      {"exact", spike.exact},
                      {"overlap", spike.overlap},
                      {"correlation", spike.correlation}});
  }
  return {{"exact", score.exact}, {"spikes", spikes}};
}

std::string truth_document(const Truth& truth, Status status, const Json& settings, double seconds,
                           const Json& further_fields) {
  Json document{{"shape", truth.shape}, {"settings", settings}};
  document.update(further_fields);
  document["components"] = Json::array();
  for (const Spike& spike : truth.components) document["components"].push_back(spike_json(spike));
  return job_document(truth_format, format_version, status, std::move(document),
                      {.solve = seconds});
}

std::string to_json(const RecoverResult& result, double read_seconds,
                    const std::optional<Score>& score, std::span<const ModeNames> names) {
  Json document{{"shape", result.shape}, {"settings", settings_json(result.settings)}};
  document["chosen"] = {{"model", result.model_chosen},
                        {"k", result.settings.k.empty()},
                        {"components", !result.settings.components}};
  for (const ModeNames& mode : names) document["mode_names"].push_back(mode.mode);
  document["sigma"] = result.sigma;
  document["offset"] = result.offset;
  document["missing"] = result.missing;
  document["diagonal_ignored"] = result.diagonal_ignored;
  document["structured"] = result.structured;
  document["robust_fit"] = result.robust_fit;
  document["components"] = Json::array();
  for (const Component& component : result.components) {
    document["components"].push_back(component_json(component, names));
  }
  document["ending"] = name_of(result.ending);
  document["next"] = result.next ? significance_json(*result.next) : Json();
  if (score) document["score"] = score_json(*score);
  return job_document(recover_format, format_version, result.status, std::move(document),
                      {read_seconds, result.seconds});
}

std::string to_json(const SimulatedTensor& simulated) {
  const SimulateTensorOptions& options = simulated.settings;
  const Json settings{
      {"model", name_of(options.model)},     {"k", options.k},
      {"strengths", options.strengths},      {"sigma", options.sigma},
      {"flatness", options.flatness},        {"random_signs", options.random_signs},
      {"overlap", options.overlap},          {"symmetric_noise", options.symmetric_noise},
      {"dtype", name_of(options.precision)}, {"seed", options.seed}};
  return truth_document(simulated.truth, simulated.status, settings, simulated.seconds);
}

Truth read_truth(const DocumentSource& source) {
  return read_document(source, "a truth file", truth_format, format_version, parse_truth);
}

}  // namespace planted
