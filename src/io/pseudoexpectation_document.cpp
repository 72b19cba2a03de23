
#include "io/json.hpp"
#include "planted/sos_documents.hpp"
#include "sos/moments.hpp"

namespace planted {
namespace {

constexpr std::string_view pseudoexpectation_format = "planted.pseudoexpectation";

Json monomial_json(const Monomial& monomial) {
  return std::vector<int>(monomial.begin(), monomial.end());
}

Monomial monomial_of(const ReadJson& numbers) {
  const auto variables = integers_of<std::uint16_t>(numbers);
  return {variables.begin(), variables.end()};
}

Pseudoexpectation pseudoexpectation_in(const ReadJson& document) {
  const Problem rules = parse_problem(document.at("rules").get<std::string>());
  const auto moments = std::make_shared<Pseudoexpectation::Moments>(
      integer_of<int>(document.at("degree")), std::vector<Polynomial>(), Ring(rules));
  for (const ReadJson& text : list_of(document.at("variables")))
    moments->x_of_z.push_back(parse_polynomial(text.get<std::string>(), rules.variables));
  document.at("points").get_to(moments->points);
  for (const std::vector<double>& point : moments->points)
    require(point.size() == rules.variables.size(), "a point has {} coordinates", point.size());
  for (const ReadJson& moment : list_of(document.at("moments")))
    moments->table.emplace(monomial_of(moment.at(0)), moment.at(1).get<double>());
  std::vector<Monomial> parities(rules.variables.size());
  for (std::size_t variable = 0; variable < parities.size(); ++variable)
    parities[variable] = monomial_of(document.at("parities").at(variable));
  moments->symmetry.emplace(std::move(parities));
  return Pseudoexpectation(moments);
}

}  // namespace

std::string to_json(const Pseudoexpectation& pseudoexpectation) {
  const auto& [degree, x_of_z, ring, points, table, symmetry] = pseudoexpectation.moments();
  const Problem rules = ring.rules();
  Json variables = Json::array();
  for (const Polynomial& image : x_of_z) variables.push_back(to_text(image, rules.variables));
  Json moments = Json::array();
  for (const auto& [monomial, value] : table) moments.push_back({monomial_json(monomial), value});
  Json parities = Json::array();
  for (std::size_t variable = 0; variable < rules.variables.size(); ++variable) {
    parities.push_back(
        monomial_json(symmetry ? symmetry->parity({static_cast<char16_t>(variable)}) : Monomial()));
  }
  const Json document{{"format", pseudoexpectation_format},
                      {"version", 1},
                      {"degree", degree},
                      {"rules", to_text(rules)},
                      {"variables", std::move(variables)},
                      {"points", points},
                      {"moments", std::move(moments)},
                      {"parities", std::move(parities)}};
  return document.dump() + '\n';
}

Pseudoexpectation read_pseudoexpectation(const DocumentSource& source) {
  return read_document(source, "a pseudoexpectation", pseudoexpectation_format, 1,
                       pseudoexpectation_in);
}

}  // namespace planted
