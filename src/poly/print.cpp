#include <algorithm>
#include <array>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "poly/checks.hpp"
#include "poly/terms.hpp"

namespace planted {
namespace {

std::string term_text(const Term& term, const std::vector<Variable>& variables) {
  const mpq_class size = abs(term.coefficient);
  std::string text = size == 1 && !term.monomial.empty() ? "" : size.get_str();
  for (auto at = term.monomial.begin(); at != term.monomial.end();) {
    const auto end = std::upper_bound(at, term.monomial.end(), *at);
    text += (text.empty() ? "" : "*") + variables[*at].name;
    if (end - at > 1) text += fmt::format("^{}", end - at);
    at = end;
  }
  return text;
}

std::string list_text(std::span<const Polynomial> entries, const Problem& problem) {
  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (const Polynomial& entry : entries) texts.push_back(to_text(entry, problem.variables));
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string declarations(const std::vector<Variable>& variables) {
  constexpr std::array keywords{"variables", "binary", "spin"};
  std::string text;
  for (std::size_t at = 0; at < variables.size(); ++at) {
    const Domain domain = variables[at].domain;
    if (at == 0 || domain != variables[at - 1].domain) {
      text += fmt::format("{}{}", at == 0 ? "" : "\n", keywords.at(static_cast<int>(domain)));
    }
    text += ' ' + variables[at].name;
  }
  return text + '\n';
}

std::string objective_text(const Problem& problem) {
  const std::string listed = list_text(problem.objective.polynomials, problem);
  switch (problem.objective.goal) {
    case Goal::minimize:
      return fmt::format("minimize {}\n", listed);
    case Goal::maximize:
      return fmt::format("maximize {}\n", listed);
    case Goal::minimize_norm:
      return fmt::format("minimize frobenius({})\n", listed);
    case Goal::prove:
      return fmt::format("prove {} >= 0\n", listed);
    case Goal::feasibility:
      break;
  }
  return "";
}

std::string constraint_text(const Constraint& constraint, const Problem& problem) {
  const std::size_t side = constraint.side();
  std::vector<std::string> rows;
  rows.reserve(side);
  for (std::size_t row = 0; row < side; ++row) {
    rows.push_back(list_text(std::span(constraint.entries).subspan(row * side, side), problem));
  }
  if (side > 1) return fmt::format("  [[{}]] >= 0\n", fmt::join(rows, "], ["));
  return fmt::format("  {} {} 0\n", rows[0], constraint.relation == Relation::zero ? "=" : ">=");
}

}  // namespace

std::string to_text(const Polynomial& polynomial, const std::vector<Variable>& variables) {
  check_variables(polynomial, variables.size());
  std::vector<const Term*> terms;
  terms.reserve(polynomial.terms().size());
  for (const Term& term : polynomial.terms()) terms.push_back(&term);
  std::ranges::stable_sort(terms, std::greater(),
                           [](const Term* term) { return term->monomial.size(); });
  std::string text;
  for (const Term* term : terms) {
    const bool negative = term->coefficient < 0;
    if (!text.empty()) text += negative ? " - " : " + ";
    if (text.empty() && negative) text += '-';
    text += term_text(*term, variables);
  }
  return text.empty() ? "0" : text;
}

std::string to_text(const Problem& problem) {
  validate(problem);
  std::string text = declarations(problem.variables) + objective_text(problem);
  if (!problem.constraints.empty()) text += "subject to\n";
  for (const Constraint& constraint : problem.constraints) {
    text += constraint_text(constraint, problem);
  }
  return text;
}

}  // namespace planted
