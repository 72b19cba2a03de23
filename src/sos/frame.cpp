#include "sos/frame.hpp"

#include <algorithm>
#include <cmath>

#include "core/echelon.hpp"
#include "poly/ring.hpp"
#include "sos/numbers.hpp"
#include "sos/ranges.hpp"

namespace planted {
namespace {

/// z = (the old z - centre) / scale.
void move_axis(Frame& frame, int variable, const mpq_class& centre, const mpq_class& scale) {
  const Polynomial own = Polynomial::variable(variable);
  const mpq_class old_centre = coefficient_of(frame.x_of_z[variable]);
  frame.x_of_z[variable] = polynomial_of(scale) * own + polynomial_of(centre + old_centre);
  frame.z_of_x[variable] = (own - polynomial_of(centre + old_centre)) / polynomial_of(scale);
}

Polynomial from_degree(const Polynomial& polynomial, std::size_t least) {
  std::vector<Term> terms = polynomial.terms();
  std::erase_if(terms, [&](const Term& term) { return term.monomial.size() < least; });
  return Polynomial(std::move(terms));
}

/// Scales the chosen variables, so far only shifted. The objective's terms below `least_degree` say
/// nothing of scale.
void balance(const Problem& problem, const std::vector<bool>& chosen, std::size_t least_degree,
             Frame& frame) {
  if (std::ranges::none_of(chosen, std::identity())) return;
  std::vector<Polynomial> polynomials;
  polynomials.reserve(problem.objective.polynomials.size() + problem.constraints.size());
  for (const Polynomial& objective : problem.objective.polynomials) {
    polynomials.push_back(from_degree(substitute(objective, frame.x_of_z), least_degree));
  }
  // Near a minimum a curved objective sets the scale, and a distant constraint would distort it.
  const bool is_curved =
      least_degree > 1 && !std::ranges::all_of(polynomials, &Polynomial::is_zero);
  for (const Constraint& constraint : problem.constraints) {
    if (is_curved && constraint.relation == Relation::nonnegative) continue;
    for (const Polynomial& entry : constraint.entries)
      polynomials.push_back(substitute(entry, frame.x_of_z));
  }
  for (int variable = 0; const int exponent : balancing_exponents(polynomials, chosen)) {
    if (exponent != 0) move_axis(frame, variable, 0, power_of(2, exponent));
    ++variable;
  }
}

void binaries_to_spins(const Problem& problem, Frame& frame) {
  // Spins would couple the moments of a norm, and would lose the rule of a zero product.
  if (problem.objective.goal == Goal::minimize_norm) return;
  const Ring ring(problem);
  for (int variable = 0; variable < std::ssize(frame.domains); ++variable) {
    if (frame.domains[variable] != Domain::binary || ring.in_zero_product(variable)) continue;
    frame.domains[variable] = Domain::spin;
    move_axis(frame, variable, mpq_class(1, 2), mpq_class(1, 2));
  }
}

std::vector<bool> movable(const Problem& problem) {
  const Ring ring(problem);
  std::vector<bool> real(problem.variables.size());
  for (int variable = 0; variable < std::ssize(real); ++variable)
    real[variable] = ring.domains()[variable] == Domain::real;
  return real;
}

}  // namespace

Polynomial substitute(const Polynomial& polynomial, const std::vector<Polynomial>& images) {
  const auto stays = [&](char16_t variable) {
    const auto& terms = images[variable].terms();
    return terms.size() == 1 && terms[0].coefficient == 1 &&
           terms[0].monomial == Monomial{variable};
  };
  const auto term_stays = [&](const Term& term) {
    return std::ranges::all_of(term.monomial, stays);
  };
  if (std::ranges::all_of(polynomial.terms(), term_stays)) return polynomial;
  std::vector<Polynomial> parts;
  parts.reserve(polynomial.terms().size());
  for (const Term& term : polynomial.terms()) {
    Polynomial& part = parts.emplace_back(polynomial_of(term.coefficient));
    for (const int variable : term.monomial) part = part * images[variable];
  }
  return sum(parts);
}

Frame plain_frame(const Problem& problem) {
  Frame frame{.x_of_z = {}, .z_of_x = {}, .domains = Ring(problem).domains()};
  for (int variable = 0; variable < std::ssize(frame.domains); ++variable) {
    frame.x_of_z.push_back(Polynomial::variable(variable));
  }
  frame.z_of_x = frame.x_of_z;
  return frame;
}

Frame fitted_frame(const Problem& problem) {
  Frame frame = plain_frame(problem);
  binaries_to_spins(problem, frame);
  std::vector<bool> unbounded = movable(problem);
  const std::vector<Range> ranges = implied_ranges(problem);
  for (int variable = 0; variable < std::ssize(ranges); ++variable) {
    const auto [low, high] = ranges[variable];
    const double radius = (high - low) / 2;
    if (!unbounded[variable] || !std::isnormal(radius)) continue;
    unbounded[variable] = false;
    // Few bits keep the exact numbers short.
    const mpq_class step = power_of(2, std::ilogb(radius) - 3);
    const auto short_number = [&](double number) {
      return simple_fraction(number, 1e-13 * (1 + std::abs(number)))
          .value_or(round_to(number, step));
    };
    const mpq_class scale = short_number(radius);
    move_axis(frame, variable, short_number(low + radius),
              scale > step ? scale : round_to(radius, step));
  }
  balance(problem, unbounded, 1, frame);
  return frame;
}

Frame centred_frame(const Problem& problem, std::span<const double> point) {
  const std::vector<bool> real = movable(problem);
  const auto centred = [&](const auto& step_of) {
    Frame frame = plain_frame(problem);
    binaries_to_spins(problem, frame);
    for (int variable = 0; variable < std::ssize(real); ++variable) {
      if (real[variable])
        move_axis(frame, variable, round_to(point[variable], step_of(variable)), 1);
    }
    return frame;
  };
  // At a minimum the linear terms are only rounding.
  Frame sharp = centred(
      [&](int variable) { return power_of(2, std::ilogb(1 + std::abs(point[variable])) - 50); });
  balance(problem, real, 2, sharp);
  const auto scale_of = [&](int variable) {
    return sharp.x_of_z[variable].terms().back().coefficient;
  };
  Frame frame = centred([&](int variable) -> mpq_class { return scale_of(variable) / 4; });
  for (int variable = 0; variable < std::ssize(real); ++variable) {
    if (real[variable]) move_axis(frame, variable, 0, scale_of(variable));
  }
  return frame;
}

std::optional<Frame> flat_frame(const Problem& problem) {
  const std::vector<bool> real = movable(problem);
  const auto count = static_cast<int>(real.size());
  const auto is_flat = [&](const Term& term) {
    return term.monomial.empty() || (term.monomial.size() == 1 && real[term.monomial[0]]);
  };
  Echelon<mpq_class> echelon(count);
  for (const auto& [relation, entries] : problem.constraints) {
    if (relation != Relation::zero || !std::ranges::all_of(entries.front().terms(), is_flat))
      continue;
    Echelon<mpq_class>::Row row;
    for (const auto& [monomial, coefficient] : entries.front().terms())
      row.emplace(monomial.empty() ? count : monomial[0], coefficient);
    echelon.add(row);
  }
  Frame frame = plain_frame(problem);
  for (const auto& [pivot, others] : echelon.solved()) {
    Polynomial rest;
    for (const auto& [column, part] : others)
      rest = rest + polynomial_of(part) * (column == count ? 1 : Polynomial::variable(column));
    frame.z_of_x[pivot] = Polynomial::variable(pivot) + rest;
    frame.x_of_z[pivot] = Polynomial::variable(pivot) - rest;
  }
  return echelon.solved().empty() ? std::nullopt : std::optional(std::move(frame));
}

Frame frame_along(const Problem& problem, const std::vector<std::vector<Polynomial>>& directions) {
  Frame frame = plain_frame(problem);
  const auto count = static_cast<int>(frame.domains.size());
  // Each row is an axis in terms of x, and carries the number of its z: the pivot's.
  Echelon<mpq_class> independent(count);
  Echelon<mpq_class> inverse(count);
  std::ranges::fill(frame.x_of_z, Polynomial());
  const auto add_axis = [&](Echelon<mpq_class>::Row axis) {
    auto reduced = axis;
    const auto pivot = independent.add(reduced);
    if (!pivot) return;
    for (const auto& [variable, part] : axis) {
      frame.x_of_z[variable] =
          frame.x_of_z[variable] + polynomial_of(part) * Polynomial::variable(*pivot);
    }
    axis.emplace(count + *pivot, 1);
    inverse.add(axis);
  };
  for (const auto& direction : directions) {
    Echelon<mpq_class>::Row axis;
    for (int variable = 0; variable < count; ++variable) {
      if (!direction[variable].is_zero())
        axis.emplace(variable, coefficient_of(direction[variable]));
    }
    add_axis(axis);
  }
  for (int variable = 0; variable < count; ++variable) {
    if (!independent.is_pivot(variable)) add_axis({{variable, 1}});
  }
  std::ranges::fill(frame.z_of_x, Polynomial());
  for (const auto& [variable, mix] : inverse.solved()) {
    for (const auto& [column, part] : mix) {
      Polynomial& image = frame.z_of_x[column - count];
      image = image + polynomial_of(part) * Polynomial::variable(variable);
    }
  }
  return frame;
}

}  // namespace planted
