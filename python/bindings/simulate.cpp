#include "arrays.hpp"
#include "bindings.hpp"
#include "planted/simulate_hypergraph.hpp"
#include "planted/simulate_mixture.hpp"
#include "planted/sparse_pca_documents.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

/// The truth's document is written now, so that keeping it does not keep the data.
template <class Simulated>
nb::dict truth_answer(const Simulated& simulated, Job& job) {
  Report report{[text = to_json(simulated)](const Labelling&) { return text; }};
  if constexpr (requires { simulated.truth; }) report.value = shared(simulated.truth);
  return answer(std::move(report), &job);
}

/// A simulation that was cut short has no entries.
nb::object simulated_array(Status status, const Tensor& tensor) {
  return status == Status::done ? array_of(tensor, Access::write) : nb::none();
}

nb::dict run_simulate_tensor(nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SimulateTensorOptions options;
  keywords.read("shape", options.shape);
  keywords.read("k", options.k);
  keywords.read("strength", options.strengths);
  keywords.read("model", options.model);
  keywords.read("sigma", options.sigma);
  keywords.read("flatness", options.flatness);
  keywords.read("random_signs", options.random_signs);
  keywords.read("overlap", options.overlap);
  keywords.read("symmetric_noise", options.symmetric_noise);
  keywords.read("dtype", options.precision);
  keywords.read("seed", options.seed);
  Job job(keywords, options.control);
  const SimulatedTensor simulated = job.run([&] { return simulate_tensor(options); });
  const nb::dict parts = truth_answer(simulated, job);
  parts["data"] = simulated_array(simulated.status, simulated.tensor);
  return parts;
}

nb::dict run_simulate_samples(nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SimulateSamplesOptions options;
  keywords.read("n", options.n);
  keywords.read("d", options.d);
  keywords.read("k", options.k);
  keywords.read("strength", options.strengths);
  keywords.read("flatness", options.flatness);
  keywords.read("dtype", options.precision);
  keywords.read("seed", options.seed);
  Job job(keywords, options.control);
  const SimulatedSamples simulated = job.run([&] { return simulate_samples(options); });
  const nb::dict parts = truth_answer(simulated, job);
  parts["data"] = simulated_array(simulated.status, simulated.samples);
  return parts;
}

nb::dict run_simulate_hypergraph(nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SimulateHypergraphOptions options;
  keywords.read("n", options.n);
  keywords.read("order", options.order);
  keywords.read("k", options.k);
  keywords.read("density", options.density);
  keywords.read("inside", options.inside);
  keywords.read("hubs", options.hubs);
  keywords.read("hub_rate", options.hub_rate);
  keywords.read("power_law", options.power_law);
  keywords.read("seed", options.seed);
  Job job(keywords, options.control);
  SimulatedHypergraph simulated = job.run([&] { return simulate_hypergraph(options); });
  const nb::dict parts = truth_answer(simulated, job);
  parts["data"] =
      simulated.status == Status::done ? nb::object(edges_of(simulated.hypergraph)) : nb::none();
  return parts;
}

SimulateMixtureOptions mixture_options(const Keywords& keywords) {
  SimulateMixtureOptions options;
  keywords.read("n", options.n);
  keywords.read("d", options.d);
  keywords.read("k", options.k);
  keywords.read("separation", options.separation);
  keywords.read("layout", options.layout);
  keywords.read("pancakes", options.pancakes);
  keywords.read("elongation", options.elongation);
  keywords.read("skew", options.skew);
  keywords.read("student_t", options.student_t);
  keywords.read("size_ratio", options.size_ratio);
  keywords.read("scale_ratio", options.scale_ratio);
  keywords.read("unit_ratio", options.unit_ratio);
  keywords.read("offset", options.offset);
  keywords.read("outliers", options.outliers);
  keywords.read("clumps", options.clumps);
  keywords.read("missing", options.missing);
  keywords.read("dtype", options.precision);
  keywords.read("seed", options.seed);
  return options;
}

nb::dict run_simulate_mixture(nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SimulateMixtureOptions options = mixture_options(keywords);
  Job job(keywords, options.control);
  SimulatedMixture simulated = job.run([&] { return simulate_mixture(options); });
  const nb::dict parts = truth_answer(simulated, job);
  parts["data"] = simulated_array(simulated.status, simulated.points);
  parts["labels"] = array_of(simulated.labels);
  return parts;
}

}  // namespace

void bind_simulate(nb::module_& module) {
  module.def("simulate_tensor", run_simulate_tensor);
  module.def("simulate_samples", run_simulate_samples);
  module.def("simulate_hypergraph", run_simulate_hypergraph);
  module.def("simulate_mixture", run_simulate_mixture);
}

}  // namespace planted::python
