#include "sos_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "terminal.hpp"

namespace planted::cli {
namespace {

constexpr std::size_t longest_claim_shown = 160;
constexpr std::size_t most_points_shown = 8;
constexpr std::size_t most_coordinates_shown = 10;

/// Exactly: as a decimal where a short one will do, and otherwise as a fraction.
std::string bound_text(const Rational& bound) {
  const std::string decimal = fmt::format("{:.15g}", bound.rounded(1) + 0.0);
  if (decimal.ends_with("inf")) return bound.text();
  return Rational(decimal).text() == bound.text()
             ? decimal
             : fmt::format("{} (about {:.9g})", bound.text(), bound.rounded(1));
}

std::string statement(const SosCertificate& certificate) {
  const Problem& problem = certificate.problem;
  if (!certificate.bound) return "the constraints have no solution";
  const std::string bound = bound_text(*certificate.bound);
  switch (problem.objective.goal) {
    case Goal::maximize:
      return "the maximum is at most " + bound;
    case Goal::minimize_norm:
      return "the norm of the moments is at least " + bound;
    case Goal::prove:
      return fmt::format("{} >= {}{}",
                         to_text(problem.objective.polynomials.front(), problem.variables), bound,
                         problem.constraints.empty() ? "" : " wherever the constraints hold");
    default:
      return "the minimum is at least " + bound;
  }
}

std::string point_text(const Point& point, const std::vector<Variable>& variables) {
  double largest = 0;
  for (const double coordinate : point.coordinates)
    largest = std::max(largest, std::abs(coordinate));
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < std::min(variables.size(), most_coordinates_shown); ++at) {
    const double coordinate = point.coordinates[at];
    parts.push_back(fmt::format("{} = {:.6g}", variables[at].name,
                                std::abs(coordinate) <= 1e-9 * largest ? 0 : coordinate));
  }
  if (variables.size() > parts.size()) parts.emplace_back("... (all with --json)");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_outcome(const SosResult& result) {
  const Goal goal = result.problem.objective.goal;
  const int degree = result.settings.degree;
  if (result.certificate) {
    const std::string proved = statement(*result.certificate);
    fmt::print("Proved: {}.\n", goal == Goal::prove && proved.size() > longest_claim_shown
                                    ? "the claim holds"
                                    : proved);
  } else if (result.estimate) {
    fmt::print(
        "Not proved: the solver's value is {:.9g}, but no exact certificate was found. It is not a "
        "bound.\n",
        *result.estimate);
  } else if (result.status != Status::done) {
    fmt::print("No certificate was found before the stop.\n");
  } else if (goal == Goal::feasibility) {
    fmt::print("No refutation at degree {}{}.\n", degree,
               result.pseudoexpectation ? ": the solver found a pseudoexpectation" : "");
  } else {
    fmt::print("No {} was found at degree {}.\n",
               goal == Goal::prove ? "proof" : "certificate of a finite bound", degree);
  }
}

void print_points(const SosResult& result) {
  const Goal goal = result.problem.objective.goal;
  const auto& variables = result.problem.variables;
  const std::size_t count = result.minimizers.size();
  if (count > 0 && goal == Goal::feasibility) {
    fmt::print("Found {}:\n", counted(count, "solution"));
  } else if (count > 0) {
    fmt::print("Found {} with value {:.9g}:\n",
               counted(count, goal == Goal::maximize ? "maximizer" : "minimizer"),
               result.best_point->value);
  } else if (result.best_point) {
    const auto& point = *result.best_point;
    if (goal == Goal::prove) fmt::print("The claim fails by {:.6g} at\n", -point.value);
    if (goal != Goal::prove) fmt::print("The best point found has value {:.9g}:\n", point.value);
    fmt::print("  {}\n", point_text(point, variables));
  }
  for (std::size_t at = 0; at < std::min(count, most_points_shown); ++at)
    fmt::print("  {}\n", point_text(result.minimizers[at], variables));
  if (count > most_points_shown) fmt::print("  ... (all with --json)\n");
}

}  // namespace

void print_sos(std::string_view file, const SosResult& result,
               const std::vector<Evaluation>& evaluations) {
  const RelaxationSize& size = result.size;
  fmt::print("{}: {}, {}, degree {}\n", printable(file),
             counted(result.problem.variables.size(), "variable"),
             counted(result.problem.constraints.size(), "constraint"), result.settings.degree);
  fmt::print("Relaxation: {}, {} of side at most {}{} ({})\n\n", counted(size.moments, "moment"),
             counted(size.blocks, "block"), size.largest_block,
             size.cliques > 1 ? fmt::format(", on {} cliques", size.cliques) : "",
             describe_duration(result.seconds));
  print_outcome(result);
  if (result.bound && result.estimate && result.minimizers.empty()) {
    fmt::print("The solver's value of the relaxation, which is not a bound, is {:.9g}.\n",
               *result.estimate);
  }
  print_points(result);
  for (const auto& [polynomial, value] : evaluations) {
    if (!std::isnan(value)) fmt::print("E[{}] = {:.6g}\n", printable(polynomial), value);
  }
  if (result.status != Status::done) {
    fmt::print("\n{}: a full solve may prove more.\n",
               result.status == Status::cancelled ? "Interrupted" : "Out of time");
  }
}

void print_acceptance(const Verdict& verdict, const SosCertificate& certificate) {
  fmt::print("Accepted: {}.\nThe proof is exact, and has degree {}.\n", statement(certificate),
             verdict.degree);
}

void print_proof(const SosCertificate& certificate) {
  const auto proof = readable_proof(certificate);
  if (!proof) return print_notice("the proof is too long to print; save it with --certificate");
  fmt::print("\n{}", *proof);
  const auto& variables = certificate.problem.variables;
  if (std::ranges::any_of(
          variables, [](const Variable& variable) { return variable.domain != Domain::real; })) {
    fmt::print("where w^2 = w for a binary variable, and s^2 = 1 for a spin.\n");
  }
}

}  // namespace planted::cli
