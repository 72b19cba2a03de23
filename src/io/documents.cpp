#include "planted/documents.hpp"

#include "io/json.hpp"

namespace planted {
namespace {

constexpr std::string_view recover_format = "planted.recover";
constexpr std::string_view truth_format = "planted.truth";
constexpr int format_version = 1;

Json heading(std::string_view format, Status status, const Shape& shape) {
  return {{"format", format},
          {"version", format_version},
          {"status", name_of(status)},
          {"shape", shape}};
}

Json spike_json(const Spike& spike) {
  Json modes = Json::array();
  for (const Factor& factor : spike.modes) {
    modes.push_back({{"support", factor.support}, {"weights", factor.weights}});
  }
  return {{"strength", spike.strength}, {"modes", modes}};
}

Json search_json(const Search& search) {
  Json supports = Json::array();
  Json signs = Json::array();
  for (const Factor& factor : search.modes) {
    supports.push_back(factor.support);
    signs.push_back(std::vector<int>(factor.weights.begin(), factor.weights.end()));
  }
  const bool symmetric = search.modes.size() == 1;
  return {{"support", symmetric ? supports[0] : supports},
          {"signs", symmetric ? signs[0] : signs},
          {"value", search.value},
          {"exact", search.exact},
          {"log10_candidates", search.log10_candidates}};
}

Json settings_json(const RecoverOptions& options) {
  Json settings{{"model", name_of(options.model)},
                {"method", name_of(options.method)},
                {"k", options.k},
                {"components", or_null(options.components)},
                {"sign", name_of(options.sign)},
                {"sigma", or_null(options.sigma)},
                {"seed", options.seed},
                {"time_limit", options.control.time_limit}};
  if (options.method == Method::beam) {
    settings["effort"] = options.effort;
  } else {
    settings["t"] = options.t;
    settings["split"] = options.split;
    if (options.model == Model::symmetric) settings["contraction"] = name_of(options.contraction);
  }
  return settings;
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

std::string to_json(const RecoverResult& result, double read_seconds,
                    const std::optional<Score>& score) {
  Json document = heading(recover_format, result.status, result.shape);
  document["settings"] = settings_json(result.settings);
  document["sigma"] = result.sigma;
  document["components"] = Json::array();
  for (const Component& component : result.components) {
    Json entry = spike_json(component);
    if (component.search) entry["search"] = search_json(*component.search);
    document["components"].push_back(entry);
  }
  if (score) document["score"] = score_json(*score);
  document["seconds"] = {{"read", read_seconds}, {"solve", result.seconds}};
  return document.dump(2) + '\n';
}

std::string to_json(const SimulatedTensor& simulated) {
  const SimulateTensorOptions& options = simulated.settings;
  Json document = heading(truth_format, simulated.status, simulated.truth.shape);
  document["settings"] = {
      {"model", name_of(options.model)},     {"k", options.k},
      {"strengths", options.strengths},      {"sigma", options.sigma},
      {"flatness", options.flatness},        {"random_signs", options.random_signs},
      {"overlap", options.overlap},          {"symmetric_noise", options.symmetric_noise},
      {"dtype", name_of(options.precision)}, {"seed", options.seed}};
  document["components"] = Json::array();
  for (const Spike& spike : simulated.truth.components) {
    document["components"].push_back(spike_json(spike));
  }
  document["seconds"] = {{"read", 0.0}, {"solve", simulated.seconds}};
  return document.dump(2) + '\n';
}

Truth read_truth(const std::filesystem::path& path) {
  return read_document(path, "a truth file", truth_format, format_version, parse_truth);
}

}  // namespace planted
