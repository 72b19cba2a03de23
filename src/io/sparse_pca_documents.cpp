#include "planted/sparse_pca_documents.hpp"

#include "io/spike_json.hpp"

namespace planted {
namespace {

/// Adds the support's share of a list with one entry per variable, if there is such a list.
template <class Value>
void add_on_support(Json& entry, const char* field, const std::vector<Value>& values,
                    const Factor& factor) {
  if (values.empty()) return;
  for (const Index variable : factor.support) entry[field].push_back(values.at(variable));
}

Json sparse_component_json(const SparseComponent& component, const SparsePcaResult& result,
                           const VariableNames& variables) {
  Json entry{{"support", component.support}};
  add_on_support(entry, "names", variables.names, component);
  add_on_support(entry, "positions", variables.positions, component);
  entry.update({{"weights", component.weights},
                {"variance", component.variance},
                {"upper_bound", component.upper_bound},
                {"optimal", component.optimal},
                {"gap", component.gap},
                {"variance_share", component.variance_share},
                {"raw_variance", component.raw_variance},
                {"nodes", component.nodes}});
  add_on_support(entry, "means", result.means, component);
  add_on_support(entry, "scales", result.scales, component);
  return entry;
}

}  // namespace

std::string to_json(const SparsePcaResult& result, const VariableNames& variables,
                    double read_seconds, const std::optional<Score>& score) {
  const SparsePcaOptions& options = result.settings;
  const Json settings{{"k", options.k},
                      {"components", or_null(options.components)},
                      {"covariance", options.covariance},
                      {"scale", options.scale},
                      {"tolerance", options.tolerance},
                      {"nodes", options.nodes},
                      {"seed", options.seed},
                      {"time_limit", options.control.time_limit}};
  Json document{{"shape", result.shape},
                {"settings", settings},
                {"total_variance", result.total_variance},
                {"missing", result.missing},
                {"constant", result.constant},
                {"components", Json::array()}};
  for (const SparseComponent& component : result.components)
    document["components"].push_back(sparse_component_json(component, result, variables));
  if (score) document["score"] = score_json(*score);
  return job_document("planted.sparse-pca", 1, result.status, std::move(document),
                      {read_seconds, result.seconds});
}

std::string to_json(const SimulatedSamples& simulated) {
  const SimulateSamplesOptions& options = simulated.settings;
  const Json settings{{"n", options.n},
                      {"d", options.d},
                      {"k", options.k},
                      {"strengths", options.strengths},
                      {"flatness", options.flatness},
                      {"dtype", name_of(options.precision)},
                      {"seed", options.seed}};
  return truth_document(simulated.truth, simulated.status, settings, simulated.seconds);
}

}  // namespace planted
