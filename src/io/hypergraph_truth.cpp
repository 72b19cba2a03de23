#include "io/json.hpp"
#include "planted/documents.hpp"
#include "planted/simulate_hypergraph.hpp"

namespace planted {

// The document is that of a simulated tensor, with other settings.
std::string to_json(const SimulatedHypergraph& simulated) {
  const SimulateHypergraphOptions& options = simulated.settings;
  Json document = Json::parse(to_json(SimulatedTensor{.status = simulated.status,
                                                      .tensor = {},
                                                      .truth = simulated.truth,
                                                      .settings = {},
                                                      .seconds = simulated.seconds}));
  document["settings"] = {{"model", name_of(Model::hypergraph)},
                          {"k", Json::array({options.k})},
                          {"density", or_null(options.density)},
                          {"inside", options.inside},
                          {"hubs", options.hubs},
                          {"hub_rate", options.hub_rate},
                          {"power_law", or_null(options.power_law)},
                          {"seed", options.seed}};
  document["edges"] = simulated.hypergraph.ends.size();
  return document.dump(2) + '\n';
}

}  // namespace planted
