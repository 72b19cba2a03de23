#include "sos/aligned_frame.hpp"

#include <algorithm>

#include "planted/tensor.hpp"
#include "sos/local_search.hpp"
#include "sos/numbers.hpp"
#include "sos/starts.hpp"

namespace planted {
namespace {

std::optional<std::vector<Polynomial>> exact_zero_near(const Vector& direction,
                                                       const Polynomial& form) {
  Index largest = 0;
  direction.cwiseAbs().maxCoeff(&largest);
  for (const double tolerance : {1e-6, 1e-4, 1e-3, 1e-2}) {
    std::vector<Polynomial> exact;
    for (const double part : direction) {
      if (const auto simple = simple_fraction(part / direction[largest], tolerance))
        exact.push_back(polynomial_of(*simple));
    }
    if (std::ssize(exact) == direction.size() && substitute(form, exact).is_zero()) return exact;
  }
  return {};
}

}  // namespace

std::optional<Frame> aligned_frame(const Problem& problem, std::uint64_t seed) {
  constexpr int most_variables_to_align = 20;
  const auto count = static_cast<int>(problem.variables.size());
  const auto is_real = [](const Variable& variable) { return variable.domain == Domain::real; };
  if (!problem.constraints.empty() || problem.objective.polynomials.size() != 1 ||
      count > most_variables_to_align || !std::ranges::all_of(problem.variables, is_real)) {
    return {};
  }
  const Polynomial& objective = problem.objective.polynomials.front();
  std::vector<Term> leading = objective.terms();
  std::erase_if(leading,
                [&](const Term& term) { return std::ssize(term.monomial) < objective.degree(); });
  const Polynomial form(std::move(leading));
  Polynomial sphere = -1;
  for (int variable = 0; variable < count; ++variable)
    sphere = sphere + pow(Polynomial::variable(variable), 2);
  const Problem on_sphere{
      problem.variables, {problem.objective.goal, {form}}, {{Relation::zero, {sphere}}}};
  const WorkingModel model(on_sphere, plain_frame(on_sphere));
  const LocalSearch search(model);
  const GaussianStarts gaussian(model, one_clique(model),
                                [](const Monomial& /*monomial*/) { return std::nullopt; });

  // Axes that are zeros already stay.
  std::vector<std::vector<Polynomial>> directions;
  for (int at = 0; at < 8 * count; ++at) {
    std::optional<LocalMinimum> low = LocalMinimum{Vector::Unit(count, at % count), 0};
    if (at >= count) {
      low = search.descend(
          gaussian.deviation({seed, Purpose::points, static_cast<std::uint32_t>(at)}));
    }
    if (!low) continue;
    if (auto zero = exact_zero_near(low->point, form)) directions.push_back(std::move(*zero));
  }
  Frame frame = frame_along(problem, directions);
  return frame == model.frame ? std::nullopt : std::optional(std::move(frame));
}

}  // namespace planted
