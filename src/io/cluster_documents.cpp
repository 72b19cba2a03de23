// The results of cluster, certify and predict.
#include "io/cluster_json.hpp"
#include "io/job_document.hpp"

namespace planted {
namespace {

constexpr std::string_view cluster_format = "planted.cluster";

Json certificate_settings_json(const CertificateSettings& settings) {
  return {{"rivals", name_of(settings.rivals)},
          {"slack", settings.slack},
          {"size_share", settings.size_share},
          {"program_limit", settings.program_limit}};
}

Json certification_json(const std::optional<Certification>& certification, const Naming& naming) {
  if (!certification)
    return {{"informative", false}, {"epsilon", 1.0}, {"statement", no_certificate_statement}};
  const auto& [certificate, overlapping, distances] = *certification;
  Json document = figures_json(certificate.claim);
  document.erase("groups");
  document["trimmed_share"] = 1 - (static_cast<double>(certificate.claim.guarantee.points) /
                                   static_cast<double>(certificate.labels.size()));
  document["statement"] = statement(certificate, overlapping, naming.cluster_names);
  document["overlapping"] = overlapping;
  document["coarser"] = certificate.coarser ? figures_json(*certificate.coarser) : Json();
  Json& list = document["gaussian_distances"] = Json::array();
  for (const auto& found : distances) {
    list.push_back(found ? Json{{"distance", found->distance},
                                {"typical", found->typical},
                                {"rows", found->rows}}
                         : Json());
  }
  return document;
}

void add_partition(const Partition& partition, const Naming& naming, Json& document) {
  document["shape"] = {partition.rows, partition.width};
  add_naming(naming, document);
  document["k"] = partition.k();
  document["sizes"] = partition.sizes;
  document["centers"] = partition.centers;
  document["outliers"] = partition.outliers;
}

Json model_json(const MixtureModel& model) {
  Json components = Json::array();
  for (const auto& [cluster, weight, mean, covariance] : model.components) {
    components.push_back(
        {{"cluster", cluster}, {"weight", weight}, {"mean", mean}, {"covariance", covariance}});
  }
  return {{"columns", model.columns},
          {"covariance", name_of(model.covariance)},
          {"degrees_of_freedom", model.degrees_of_freedom},
          {"background", model.background},
          {"ranges", model.ranges},
          {"components", components}};
}

MixtureModel model_of(const ReadJson& document) {
  const ReadJson& stored = document.at("model");
  MixtureModel model{.width = integer_of<Index>(document.at("shape").at(1)),
                     .columns = integers_of<Index>(stored.at("columns")),
                     .covariance = choice_of<Covariance>(stored.at("covariance")),
                     .degrees_of_freedom = integer_of<int>(stored.at("degrees_of_freedom")),
                     .background = stored.at("background"),
                     .ranges = stored.at("ranges")};
  for (const ReadJson& component : list_of(stored.at("components"))) {
    model.components.push_back({integer_of<int>(component.at("cluster")), component.at("weight"),
                                component.at("mean"), component.at("covariance")});
  }
  return model;
}

}  // namespace

std::string to_json(const ClusterResult& result, const Naming& naming, double read_seconds) {
  const ClusterOptions& options = result.settings;
  const Json settings{
      {"k", or_null(options.k)},
      {"method", name_of(options.method)},
      {"moment", or_null(options.moment)},
      {"covariance", name_of(options.covariance)},
      {"min_share", options.min_share},
      {"effort", options.effort},
      {"weighted", result.weighted},
      {"certificate",
       options.certificate ? certificate_settings_json(*options.certificate) : Json()},
      {"seed", options.seed},
      {"time_limit", options.control.time_limit}};
  Json document{{"settings", settings}};
  add_partition(result.partition, naming, document);
  document["certificate"] = certification_json(result.certification, naming);
  if (const auto& program = result.program) {
    document["program"] = {{"converged", program->converged},
                           {"points", program->rows.size()},
                           {"size", program->size},
                           {"bound", program->bound},
                           {"steps", program->steps}};
  }
  document["model"] = model_json(result.model);
  return job_document(cluster_format, cluster_version, result.status, std::move(document),
                      {read_seconds, result.seconds, std::pair("certify", result.certify_seconds)});
}

std::string to_json(const CertifyResult& result, const Naming& naming, double read_seconds) {
  const Json settings{{"certificate", certificate_settings_json(result.settings.certificate)},
                      {"time_limit", result.settings.control.time_limit}};
  Json document{{"settings", settings}};
  add_partition(result.partition, naming, document);
  document["certificate"] = certification_json(result.certification, naming);
  return job_document("planted.certify", cluster_version, result.status, std::move(document),
                      {read_seconds, result.seconds});
}

std::string to_json(const Prediction& prediction, double read_seconds) {
  const Json document{{"settings", Json::object()},
                      {"k", prediction.sizes.size()},
                      {"sizes", prediction.sizes},
                      {"outliers", prediction.outliers},
                      {"log_likelihood", prediction.log_likelihood}};
  return job_document("planted.predict", cluster_version, prediction.status, document,
                      {read_seconds, prediction.seconds});
}

std::pair<MixtureModel, Naming> read_model(const DocumentSource& source) {
  return read_document(
      source, "a result of `cluster`", cluster_format, cluster_version,
      [](const ReadJson& document) { return std::pair(model_of(document), naming_of(document)); });
}

}  // namespace planted
