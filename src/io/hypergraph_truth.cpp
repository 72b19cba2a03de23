#include "io/spike_json.hpp"
#include "planted/documents.hpp"
#include "planted/simulate_hypergraph.hpp"

namespace planted {

std::string to_json(const SimulatedHypergraph& simulated) {
  const SimulateHypergraphOptions& options = simulated.settings;
  const Json settings{{"model", name_of(Model::hypergraph)},
                      {"k", Json::array({options.k})},
                      {"density", or_null(options.density)},
                      {"inside", options.inside},
                      {"hubs", options.hubs},
                      {"hub_rate", options.hub_rate},
                      {"power_law", or_null(options.power_law)},
                      {"seed", options.seed}};
  return truth_document(simulated.truth, simulated.status, settings, simulated.seconds,
                        {{"edges", simulated.hypergraph.ends.size()}});
}

}  // namespace planted
