#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "planted/sparse_pca_documents.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

nb::dict run_sparse_pca(nb::handle values, const Report* truth, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SparsePcaOptions options;
  keywords.read("k", options.k);
  keywords.read("components", options.components);
  keywords.read("covariance", options.covariance);
  keywords.read("scale", options.scale);
  keywords.read("scores", options.scores);
  keywords.read("tolerance", options.tolerance);
  keywords.read("nodes", options.nodes);
  keywords.read("seed", options.seed);
  const Table table(values);
  if (truth != nullptr && table.view().shape.size() == 2)
    check_samples_truth(truth->get<Truth>(), table.view().shape[1]);

  Job job(keywords, options.control);
  SparsePcaResult found = job.run([&] { return sparse_pca(table.view(), options); });
  const nb::object scores = options.scores ? array_of(found.scores, found.shape[0]) : nb::none();
  const auto result = shared(std::move(found));
  const auto scored =
      truth != nullptr ? std::optional(score(*result, truth->get<Truth>())) : std::nullopt;
  const auto write = [result, scored](const Labelling& names) {
    const Naming naming = names.naming();
    std::vector<Index> positions = naming.positions;
    for (Index at = std::ssize(positions); at < result->shape[1]; ++at) positions.push_back(at);
    return to_json(*result, {naming.columns, positions}, 0, scored);
  };
  const nb::dict parts = answer({write}, &job);
  parts["scores"] = scores;
  parts["means"] = array_on(result->means.data(), {std::ssize(result->means)}, result);
  parts["scales"] = array_on(result->scales.data(), {std::ssize(result->scales)}, result);
  return parts;
}

nb::object run_project(nb::handle values, nb::handle fitted, nb::dict arguments) {
  SparsePcaResult result;
  result.means = doubles_of(fitted.attr("means"));
  result.scales = doubles_of(fitted.attr("scales"));
  for (const nb::handle component : fitted.attr("components")) {
    SparseComponent& copy = result.components.emplace_back();
    copy.support = nb::cast<std::vector<Index>>(component.attr("support").attr("tolist")());
    copy.weights = doubles_of(component.attr("weights"));
  }
  const Table table(values);
  const int threads = threads_of(Keywords(std::move(arguments)));
  std::vector<double> scores = [&] {
    const nb::gil_scoped_release released;
    return project(result, table.view(), threads);
  }();
  return array_of(scores, table.view().shape[0]);
}

}  // namespace

void bind_sparse_pca(nb::module_& module) {
  module.def("sparse_pca", run_sparse_pca, nb::arg(), nb::arg().none(), nb::arg());
  module.def("project", run_project);
}

}  // namespace planted::python
