#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planted/polynomial.hpp"

// A polynomial problem, and its text form (docs/problems.md).
namespace planted {

/// Binary is 0 or 1, and spin is -1 or +1.
enum class Domain { real, binary, spin };

struct Variable {
  std::string name;
  Domain domain = Domain::real;

  bool operator==(const Variable&) const = default;
};

enum class Relation { zero, nonnegative };

/// A polynomial that is zero or nonnegative, or a symmetric matrix that is positive semidefinite.
struct Constraint {
  Relation relation = Relation::nonnegative;
  std::vector<Polynomial> entries;  ///< One, or a square matrix row by row.

  [[nodiscard]] int side() const;
  bool operator==(const Constraint&) const = default;
};

enum class Goal {
  feasibility,  ///< Find a pseudoexpectation or refute the constraints. No polynomials.
  minimize,
  maximize,
  minimize_norm,  ///< The Euclidean norm of the pseudo-moments of any number of polynomials.
  prove           ///< That the polynomial is nonnegative.
};

struct Objective {
  Goal goal = Goal::feasibility;
  std::vector<Polynomial> polynomials = {};

  bool operator==(const Objective&) const = default;
};

struct Problem {
  std::vector<Variable> variables;
  Objective objective = {};
  std::vector<Constraint> constraints = {};

  /// Declares a variable and returns it.
  Polynomial add_variable(std::string name, Domain domain = Domain::real);
  bool operator==(const Problem&) const = default;
};

/// Throws InputError unless the problem could have come from text.
void validate(const Problem& problem);

// These throw InputError with the line and column of the fault.
[[nodiscard]] Problem parse_problem(std::string_view text);
[[nodiscard]] Polynomial parse_polynomial(std::string_view text,
                                          const std::vector<Variable>& variables);
/// "p >= q" or "q <= p", as the goal of proving that p - q is nonnegative.
[[nodiscard]] Objective parse_claim(std::string_view text, const std::vector<Variable>& variables);

// The parsers read these back to equal values.
[[nodiscard]] std::string to_text(const Problem& problem);
[[nodiscard]] std::string to_text(const Polynomial& polynomial,
                                  const std::vector<Variable>& variables);

}  // namespace planted
