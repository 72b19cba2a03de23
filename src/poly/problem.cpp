#include <cmath>
#include <unordered_set>

#include "core/require.hpp"
#include "poly/checks.hpp"
#include "poly/terms.hpp"
#include "poly/tokens.hpp"

namespace planted {

int Constraint::side() const { return static_cast<int>(std::sqrt(entries.size())); }

Polynomial Problem::add_variable(std::string name, Domain domain) {
  Polynomial added = Polynomial::variable(static_cast<int>(variables.size()));
  variables.push_back({std::move(name), domain});
  return added;
}

void check_shape(const Constraint& constraint) {
  const std::size_t side = constraint.side();
  require(side > 0 && side * side == constraint.entries.size(),
          "a constraint has {} entries; it needs one, or a square matrix",
          constraint.entries.size());
  require(side == 1 || constraint.relation == Relation::nonnegative,
          "matrices can be compared only with <= or >=");
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      require(
          constraint.entries[(row * side) + column] == constraint.entries[(column * side) + row],
          "the matrix must be symmetric, but differs in row {}, column {}", row + 1, column + 1);
    }
  }
}

void check_variables(const Polynomial& polynomial, std::size_t count) {
  for (const Term& term : polynomial.terms()) {
    require(term.monomial.empty() || term.monomial.back() < count,
            "a polynomial uses a variable beyond the {} declared", count);
  }
}

void validate(const Problem& problem) {
  require(!problem.variables.empty(), "the problem declares no variables");
  std::unordered_set<std::string_view> names;
  for (const Variable& variable : problem.variables) {
    require(is_name(variable.name), "'{}' cannot name a variable", variable.name);
    require(names.insert(variable.name).second, "'{}' is declared twice", variable.name);
  }
  const auto& [goal, polynomials] = problem.objective;
  const std::size_t wanted = goal == Goal::feasibility ? 0 : 1;
  require(goal == Goal::minimize_norm ? !polynomials.empty() : polynomials.size() == wanted,
          "the objective has {} polynomials, which does not fit its goal", polynomials.size());
  for (const Polynomial& polynomial : polynomials) check_variables(polynomial, names.size());
  for (const Constraint& constraint : problem.constraints) {
    check_shape(constraint);
    for (const Polynomial& entry : constraint.entries) check_variables(entry, names.size());
  }
}

}  // namespace planted
