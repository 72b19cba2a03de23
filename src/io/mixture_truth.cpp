#include "io/job_document.hpp"
#include "planted/documents.hpp"
#include "planted/simulate_mixture.hpp"

namespace planted {

std::string to_json(const SimulatedMixture& simulated) {
  const SimulateMixtureOptions& options = simulated.settings;
  const Json settings{{"k", options.k},
                      {"separation", options.separation},
                      {"layout", name_of(options.layout)},
                      {"pancakes", options.pancakes},
                      {"elongation", options.elongation},
                      {"skew", options.skew},
                      {"student_t", or_null(options.student_t)},
                      {"size_ratio", options.size_ratio},
                      {"scale_ratio", options.scale_ratio},
                      {"unit_ratio", options.unit_ratio},
                      {"offset", options.offset},
                      {"outliers", options.outliers},
                      {"clumps", options.clumps},
                      {"missing", options.missing},
                      {"dtype", name_of(options.precision)},
                      {"seed", options.seed}};
  const Json document{{"shape", {options.n, options.d}},
                      {"settings", settings},
                      {"sizes", simulated.sizes},
                      {"outliers", simulated.outliers},
                      {"centers", simulated.centers}};
  return job_document("planted.mixture-truth", 1, simulated.status, document,
                      {.solve = simulated.seconds});
}

}  // namespace planted
