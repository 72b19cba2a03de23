#include "planted/sos_documents.hpp"

#include "io/job_document.hpp"
#include "io/records.hpp"

namespace planted {
namespace {

constexpr std::string_view result_format = "planted.sos";
constexpr std::string_view certificate_format = "planted.sos-certificate";
constexpr int sos_version = 1;

Json exact_bound(const SosCertificate& certificate) {
  return certificate.bound ? Json(certificate.bound->text()) : Json();
}

Json squares_json(const Squares& squares, const std::vector<Variable>& variables) {
  Json basis = Json::array();
  for (const auto& element : squares.basis) {
    Json& entries = basis.emplace_back(Json::array());
    for (const Polynomial& entry : element) entries.push_back(to_text(entry, variables));
  }
  Json dominant = Json::array();
  for (const auto& [row, column, value] : squares.dominant)
    dominant.push_back({row, column, value.text()});
  Json block{{"constraints", squares.constraints}, {"basis", std::move(basis)}};
  if (!squares.factor.empty()) {
    block["scale"] = squares.scale.text();
    block["factor"] = squares.factor;
  }
  block["dominant"] = std::move(dominant);
  return block;
}

const std::string& text_of(const ReadJson& value) { return value.get_ref<const std::string&>(); }

Squares parse_squares(const ReadJson& block, const std::vector<Variable>& variables) {
  Squares squares{.constraints = integers_of<int>(block.at("constraints"))};
  for (const ReadJson& element : list_of(block.at("basis"))) {
    auto& entries = squares.basis.emplace_back();
    for (const ReadJson& entry : list_of(element))
      entries.push_back(parse_polynomial(text_of(entry), variables));
  }
  if (block.contains("factor")) {
    squares.scale = Rational(text_of(block.at("scale")));
    for (const ReadJson& row : list_of(block.at("factor")))
      squares.factor.push_back(integers_of<std::int64_t>(row));
  }
  for (const ReadJson& entry : list_of(block.at("dominant"))) {
    squares.dominant.push_back({integer_of<int>(entry.at(0)), integer_of<int>(entry.at(1)),
                                Rational(text_of(entry.at(2)))});
  }
  return squares;
}

SosCertificate parse_certificate(const ReadJson& document) {
  SosCertificate certificate{.problem = parse_problem(text_of(document.at("problem")))};
  const auto& variables = certificate.problem.variables;
  if (const ReadJson& bound = document.at("bound_exact"); !bound.is_null())
    certificate.bound = Rational(text_of(bound));
  for (const ReadJson& part : list_of(document.at("direction")))
    certificate.direction.emplace_back(text_of(part));
  for (const ReadJson& block : list_of(document.at("squares")))
    certificate.squares.push_back(parse_squares(block, variables));
  for (const ReadJson& multiple : list_of(document.at("multiples"))) {
    certificate.multiples.push_back(
        {integer_of<int>(multiple.at("constraint")),
         parse_polynomial(text_of(multiple.at("multiplier")), variables)});
  }
  return certificate;
}

Json settings_json(const SosOptions& options) {
  return {{"degree", options.degree},
          {"sparsity", name_of(options.sparsity)},
          {"tolerance", options.tolerance},
          {"seed", options.seed},
          {"time_limit", options.control.time_limit}};
}

Json point_json(const Point& point) {
  return {
      {"coordinates", point.coordinates}, {"value", point.value}, {"violation", point.violation}};
}

}  // namespace

Problem read_problem(const std::filesystem::path& path) {
  const MappedFile file = map_or_copy(path);
  try {
    return parse_problem(decode_text(unpacked(file), {}).bytes);
  } catch (const InputError& error) {
    reject("{}, {}", path.string(), error.what());
  }
}

SosCertificate read_certificate(const DocumentSource& source) {
  return read_document(source, "a certificate", certificate_format, sos_version, parse_certificate);
}

std::string to_json(const SosCertificate& certificate) {
  const auto& variables = certificate.problem.variables;
  Json document{{"format", certificate_format},
                {"version", sos_version},
                {"bound_exact", exact_bound(certificate)},
                {"problem", to_text(certificate.problem)}};
  for (const char* list : {"direction", "squares", "multiples"}) document[list] = Json::array();
  for (const Rational& part : certificate.direction) document["direction"].push_back(part.text());
  for (const Squares& squares : certificate.squares)
    document["squares"].push_back(squares_json(squares, variables));
  for (const auto& [constraint, multiplier] : certificate.multiples) {
    document["multiples"].push_back(
        {{"constraint", constraint}, {"multiplier", to_text(multiplier, variables)}});
  }
  return document.dump() + '\n';
}

std::string to_json(const SosResult& result, double read_seconds,
                    const std::vector<Evaluation>& evaluations) {
  const Goal goal = result.problem.objective.goal;
  Json document{{"settings", settings_json(result.settings)},
                {"goal", name_of(goal)},
                {"variables", Json::array()},
                {"outcome", name_of(result.outcome)},
                {"bound", or_null(result.bound)},
                {"bound_exact", result.certificate ? exact_bound(*result.certificate) : Json()},
                {"estimate", or_null(result.estimate)},
                {"minimizers", Json::array()},
                {"best_point", result.best_point ? point_json(*result.best_point) : Json()},
                {"has_pseudoexpectation", result.pseudoexpectation.has_value()},
                {"evaluations", Json::array()}};
  for (const Variable& variable : result.problem.variables)
    document["variables"].push_back(variable.name);
  for (const Point& point : result.minimizers) document["minimizers"].push_back(point.coordinates);
  for (const auto& [polynomial, value] : evaluations)
    document["evaluations"].push_back({{"polynomial", polynomial}, {"value", value}});
  document["relaxation"] = {{"cliques", result.size.cliques},
                            {"blocks", result.size.blocks},
                            {"largest_block", result.size.largest_block},
                            {"moments", result.size.moments}};
  document["steps"] = {{"first_order", result.first_order_steps},
                       {"interior_point", result.interior_point_steps}};
  return job_document(
      result_format, sos_version, result.status, std::move(document),
      {read_seconds, result.seconds, std::pair("optimize", result.optimize_seconds)});
}

std::string to_json(const Verdict& verdict, const SosCertificate& certificate, double read_seconds,
                    double solve_seconds) {
  const Json findings{
      {"goal", name_of(certificate.problem.objective.goal)},
      {"outcome", name_of(certificate.bound ? Outcome::proven_bound : Outcome::proven_infeasible)},
      {"bound_exact", exact_bound(certificate)},
      {"degree", verdict.degree}};
  return verdict_document(verdict, findings, read_seconds, solve_seconds);
}

}  // namespace planted
