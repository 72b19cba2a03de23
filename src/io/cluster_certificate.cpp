// The certificate of a clustering, and the verdict on one.
#include "io/cluster_json.hpp"
#include "io/job_document.hpp"

namespace planted {
namespace {

constexpr std::string_view cluster_certificate_format = "planted.cluster-certificate";

Json claim_json(const ClusterClaim& claim) {
  Json document = figures_json(claim);
  document["centers"] = claim.centers;
  document["lines"] = Json::array();
  for (const auto& [direction, bins] : claim.lines)
    document["lines"].push_back({{"direction", direction}, {"bins", bins}});
  document["spreads"] = claim.guarantee.spreads;
  document["overlap_proof"] = claim.overlap_proof;
  document["loss_proof"] = claim.loss_proof ? Json{{"bound", claim.loss_proof->bound},
                                                   {"interval", claim.loss_proof->interval}}
                                            : Json();
  return document;
}

std::optional<double> number_or_none(const ReadJson& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

Guarantee guarantee_of(const ReadJson& document) {
  // The bound is written twice, and the stronger statement is the one to check.
  const double exact = Rational(document.at("bound_exact").get<std::string>()).rounded(1);
  Guarantee guarantee{
      .informative = document.at("informative"),
      .epsilon = std::min(document.at("epsilon").get<double>(), exact),
      .histogram_epsilon = document.at("histogram_epsilon"),
      .pseudoexpectation_epsilon = number_or_none(document.at("pseudoexpectation_epsilon")),
      .one_to_one = document.at("one_to_one"),
      .beyond_chance = document.at("beyond_chance"),
      .points = integer_of<Index>(document.at("points")),
      .least_sizes = integers_of<Index>(document.at("least_sizes")),
      .rounding_error = number_or_none(document.at("rounding_error")).value_or(INFINITY)};
  for (const ReadJson& roots : list_of(document.at("spreads"))) {
    for (std::size_t order = 0; double& root : guarantee.spreads.emplace_back())
      root = number_or_none(roots.at(order++)).value_or(INFINITY);
  }
  if (const ReadJson& loss = document.at("kmeans"); !loss.is_null())
    guarantee.loss = {loss.at("loss"), loss.at("lower_bound"), number_or_none(loss.at("epsilon"))};
  return guarantee;
}

ClusterClaim claim_of(const ReadJson& document) {
  ClusterClaim claim{.groups = integers_of<int>(document.at("groups")),
                     .rivals = choice_of<Rivals>(document.at("rivals")),
                     .slack = document.at("slack"),
                     .size_share = document.at("size_share"),
                     .centers = document.at("centers"),
                     .overlap_proof = document.at("overlap_proof"),
                     .guarantee = guarantee_of(document)};
  for (const ReadJson& line : list_of(document.at("lines")))
    claim.lines.push_back({line.at("direction"), integer_of<int>(line.at("bins"))});
  if (const ReadJson& proof = document.at("loss_proof"); !proof.is_null())
    claim.loss_proof = {proof.at("bound"), proof.at("interval")};
  return claim;
}

}  // namespace

Json figures_json(const ClusterClaim& claim) {
  const Guarantee& guarantee = claim.guarantee;
  Json loss;
  if (guarantee.loss) {
    loss = {{"loss", guarantee.loss->loss},
            {"lower_bound", guarantee.loss->lower_bound},
            {"epsilon", or_null(guarantee.loss->epsilon)}};
  }
  return {{"informative", guarantee.informative},
          {"epsilon", guarantee.epsilon},
          {"bound_exact", Rational(fmt::to_string(guarantee.epsilon)).text()},
          {"one_to_one", guarantee.one_to_one},
          {"beyond_chance", guarantee.beyond_chance},
          {"groups", claim.groups},
          {"rivals", name_of(claim.rivals)},
          {"slack", claim.slack},
          {"size_share", claim.size_share},
          {"least_sizes", guarantee.least_sizes},
          {"points", guarantee.points},
          {"histogram_epsilon", guarantee.histogram_epsilon},
          {"pseudoexpectation_epsilon", or_null(guarantee.pseudoexpectation_epsilon)},
          {"rounding_error", guarantee.rounding_error},
          {"kmeans", loss}};
}

std::string to_json(const ClusterCertificate& certificate, const Naming& naming) {
  Json document{{"format", cluster_certificate_format}, {"version", cluster_version}};
  add_naming(naming, document);
  document.update(claim_json(certificate.claim));
  document["coarser"] = certificate.coarser ? claim_json(*certificate.coarser) : Json();
  document["labels"] = certificate.labels;
  return document.dump() + '\n';
}

bool is_cluster_certificate(const std::filesystem::path& path) {
  return naming_file(path, map_file(path), [](const MappedFile& file) {
    return file.bytes.find(cluster_certificate_format) != std::string_view::npos;
  });
}

std::pair<ClusterCertificate, Naming> read_cluster_certificate(const DocumentSource& source) {
  return read_document(source, "a certificate", cluster_certificate_format, cluster_version,
                       [](const ReadJson& document) {
                         ClusterCertificate certificate{integers_of<int>(document.at("labels")),
                                                        claim_of(document)};
                         if (!document.at("coarser").is_null())
                           certificate.coarser = claim_of(document.at("coarser"));
                         Naming naming = naming_of(document);
                         require(naming.cluster_names.empty() ||
                                     naming.cluster_names.size() == certificate.claim.groups.size(),
                                 "it has {} names for {} clusters", naming.cluster_names.size(),
                                 certificate.claim.groups.size());
                         return std::pair(std::move(certificate), std::move(naming));
                       });
}

std::string to_json(const Verdict& verdict, const ClusterCertificate& certificate,
                    const Naming& naming, double read_seconds, double solve_seconds) {
  Json findings;
  if (verdict.accepted) {
    findings = figures_json(certificate.claim);
    findings["statement"] = statement(certificate, {}, naming.cluster_names);
  }
  return verdict_document(verdict, findings, read_seconds, solve_seconds);
}

}  // namespace planted
