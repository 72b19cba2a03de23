#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

void read_certificate_settings(const Keywords& keywords, CertificateSettings& settings) {
  keywords.read("rivals", settings.rivals);
  keywords.read("slack", settings.slack);
  keywords.read("size_share", settings.size_share);
  keywords.read("program_limit", settings.program_limit);
}

ClusterOptions cluster_options(const Keywords& keywords) {
  ClusterOptions options;
  keywords.read("k", options.k);
  keywords.read("method", options.method);
  keywords.read("moment", options.moment);
  keywords.read("covariance", options.covariance);
  keywords.read("min_share", options.min_share);
  keywords.read("effort", options.effort);
  keywords.read("probabilities", options.probabilities);
  keywords.read("seed", options.seed);
  read_certificate_settings(keywords, *options.certificate);
  bool certifies = true;
  keywords.read("certificate", certifies);
  if (!certifies) options.certificate.reset();
  return options;
}

/// For a result of cluster or of certify.
template <class Result>
nb::dict certified_answer(const std::shared_ptr<const Result>& result, std::any value, Job& job) {
  const auto write = [result](const Labelling& names) { return to_json(*result, names.naming()); };
  const nb::dict parts = answer({write, std::move(value)}, &job);
  if (!result->certification) return parts;
  const auto proof = part_of(result, result->certification->certificate);
  parts["proof"] =
      Report{[proof](const Labelling& names) { return to_json(*proof, names.naming()); }, proof};
  return parts;
}

/// Takes the labels and the probabilities out of the result.
template <class Result>
nb::dict row_arrays(Result& result) {
  nb::dict arrays;
  if (!result.probabilities.empty())
    arrays["probabilities"] = array_of(result.probabilities, std::ssize(result.labels));
  arrays["labels"] = array_of(result.labels);
  return arrays;
}

nb::dict run_cluster(nb::handle values, nb::handle row_weights, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  ClusterOptions options = cluster_options(keywords);
  const std::vector<double> weights =
      row_weights.is_none() ? std::vector<double>() : doubles_of(row_weights);
  options.weights = weights;
  const Table table(values);
  Job job(keywords, options.control);
  ClusterResult found = job.run([&] { return cluster(table.view(), options); });
  const nb::dict arrays = row_arrays(found);
  if (found.program) {
    std::vector<Index> rows = found.program->rows;
    arrays["comembership"] = array_of(found.program->comembership, std::ssize(rows));
    arrays["program_rows"] = array_of(rows);
  }
  const auto result = shared(std::move(found));
  nb::dict parts = certified_answer(result, part_of(result, result->model), job);
  parts.update(arrays);
  return parts;
}

LabelList numbered(nb::handle labels) {
  if (ArrayOf<int> given; nb::try_cast(labels, given, false)) return number_labels(span_of(given));
  return number_labels(tensor_of(labels).view);
}

nb::dict run_certify(nb::handle values, nb::handle given_labels, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  CertifyOptions options;
  read_certificate_settings(keywords, options.certificate);
  const Table table(values);
  LabelList list = numbered(given_labels);
  Job job(keywords, options.control);
  const auto result = shared(job.run([&] { return certify(table.view(), list.labels, options); }));
  const nb::dict parts = certified_answer(result, {}, job);
  parts["labels"] = array_of(list.labels);
  parts["numbers"] = list.names;
  return parts;
}

nb::dict run_predict(nb::handle values, const Report& model, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  PredictOptions options;
  keywords.read("probabilities", options.probabilities);
  const Table table(values);
  Job job(keywords, options.control);
  Prediction found =
      job.run([&] { return predict(model.get<MixtureModel>(), table.view(), options); });
  const nb::dict arrays = row_arrays(found);
  nb::dict parts = answer(plain_report(shared(std::move(found))), &job);
  parts.update(arrays);
  return parts;
}

nb::dict run_verify_clusters(nb::handle values, const Report& proof, nb::dict arguments) {
  const Table table(values);
  Control control;
  Job job(Keywords(std::move(arguments)), control);
  Verdict verdict;
  const double seconds = job.run([&] {
    return timed([&] { verdict = verify(proof.get<ClusterCertificate>(), table.view(), control); });
  });
  const auto write = [proof, verdict, seconds](const Labelling& names) {
    return to_json(verdict, proof.get<ClusterCertificate>(), names.naming(), 0, seconds);
  };
  return answer({write}, &job);
}

}  // namespace

void bind_cluster(nb::module_& module) {
  module.def("cluster", run_cluster, nb::arg(), nb::arg().none(), nb::arg());
  module.def("certify", run_certify);
  module.def("predict", run_predict);
  module.def("verify_clusters", run_verify_clusters);
}

}  // namespace planted::python
