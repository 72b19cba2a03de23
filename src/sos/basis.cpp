#include "sos/basis.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "core/buffer.hpp"
#include "core/echelon.hpp"
#include "core/require.hpp"
#include "sdp/packed.hpp"

namespace planted {
namespace {

// The solver's vectors and history, the exact proof and its check.
constexpr double bytes_per_cell = 500;
// No relaxation with more fits in memory, however it splits into blocks.
constexpr std::size_t most_monomials = 500'000;

using Filter = std::function<bool(const Monomial&)>;

/// What the filter refuses, it also refuses the multiples of.
std::vector<Monomial> list_monomials(const WorkingModel& model, const std::vector<int>& clique,
                                     int degree, const Filter& allowed) {
  std::vector<Monomial> all{{}};
  for (std::size_t at = 0; at < all.size() && std::ssize(all[at]) < degree; ++at) {
    const Monomial stem = all[at];
    for (auto next = stem.empty() ? clique.begin() : std::ranges::lower_bound(clique, stem.back());
         next != clique.end(); ++next) {
      if (!stem.empty() && *next == stem.back() && model.frame.domains[*next] != Domain::real)
        continue;
      Monomial grown = stem + static_cast<char16_t>(*next);
      if (!model.ring.vanishes(grown) && allowed(grown)) all.push_back(std::move(grown));
    }
    if (all.size() <= most_monomials) continue;
    const double count = monomial_count(model, clique, degree);
    reject(
        "the relaxation is too large: its matrix has side {:.3g} and would need about {:.3g} GB of "
        "memory; lower the degree",
        count, count * count / 2 * bytes_per_cell / 1e9);
  }
  return all;
}

/// Without constraints, a square can only use monomials in half the objective's Newton polytope.
/// This tests the facets that are cheap to name; dropping forced zeros later finds the rest.
Filter newton_filter(const WorkingModel& model) {
  const auto is_real = [](Domain domain) { return domain == Domain::real; };
  if (!model.problem.constraints.empty() || !std::ranges::all_of(model.frame.domains, is_real) ||
      model.objective.size() != 1 || model.goal() == Goal::minimize_norm) {
    return [](const Monomial& /*monomial*/) { return true; };
  }
  std::vector<std::ptrdiff_t> highest(model.variable_count());
  for (const Term& term : model.objective.front().terms()) {
    for (const char16_t variable : term.monomial) {
      highest[variable] = std::max(highest[variable], std::ranges::count(term.monomial, variable));
    }
  }
  return [highest, degree = model.objective.front().degree()](const Monomial& monomial) {
    return 2 * std::ssize(monomial) <= degree &&
           2 * std::ranges::count(monomial, monomial.back()) <= highest[monomial.back()];
  };
}

/// Leaves out monomials that the equalities make combinations of the others. They would keep every
/// moment matrix singular.
void drop_dependent(const WorkingModel& model, const std::vector<int>& equalities, int degree,
                    std::vector<Monomial>& monomials) {
  if (equalities.empty()) return;
  MonomialMap<int> places;
  for (const Monomial& monomial : monomials) places.emplace(monomial, places.size());
  Echelon<mpq_class> echelon(static_cast<int>(monomials.size()));
  for (const int equality : equalities) {
    const Polynomial& zero = model.equalities[equality].constraint.entries.front();
    for (const Monomial& shift : monomials) {
      if (std::ssize(shift) + zero.degree() > degree) break;
      const Polynomial shifted = model.ring.reduce(zero * polynomial_of(1, shift));
      Echelon<mpq_class>::Row row;
      for (const Term& term : shifted.terms())
        row.emplace(places.at(term.monomial), term.coefficient);
      echelon.add(row);
    }
  }
  std::erase_if(monomials,
                [&](const Monomial& monomial) { return echelon.is_pivot(places.at(monomial)); });
}

/// For each clique, the conditions that lie within it: all of them, or each in its first clique
/// only.
std::vector<std::vector<int>> assign(const std::vector<Condition>& conditions,
                                     const Cliques& cliques, bool everywhere) {
  std::vector<std::vector<int>> assigned(cliques.size());
  for (int number = 0; number < std::ssize(conditions); ++number) {
    const std::vector<int> variables = conditions[number].variables();
    for (std::size_t at = 0; at < cliques.size(); ++at) {
      if (!std::ranges::includes(cliques[at], variables)) continue;
      assigned[at].push_back(number);
      if (!everywhere && !variables.empty()) break;
    }
  }
  return assigned;
}

void check_memory(const WorkingModel& model, const Bases& bases) {
  double cells = 0;
  Index largest = 0;
  for (const Basis& basis : bases.blocks) {
    const Index side =
        std::ssize(basis.monomials) * model.inequalities[basis.inequality].constraint.side();
    cells += static_cast<double>(packed_size(side));
    largest = std::max(largest, side);
  }
  require(cells * bytes_per_cell <= installed_memory() && cells < 1e9,
          "the relaxation is too large: its largest matrix has side {} and it would need about "
          "{:.3g} GB of memory, where the machine has {:.3g} GB; lower the degree",
          largest, cells * bytes_per_cell / 1e9, installed_memory() / 1e9);
}

}  // namespace

std::vector<Monomial> monomials_up_to(const WorkingModel& model, const std::vector<int>& clique,
                                      int degree) {
  return list_monomials(model, clique, degree, [](const Monomial& /*monomial*/) { return true; });
}

Bases choose_bases(const WorkingModel& model, const SignSymmetry& symmetry, const Plan& plan) {
  Bases bases{.blocks = {}, .shifts = {}, .complete = plan.cliques.size() == 1};
  const auto inequalities = assign(model.inequalities, plan.cliques, false);
  const auto equalities = assign(model.equalities, plan.cliques, true);
  const Filter in_polytope = newton_filter(model);
  const Filter allowed = [&](const Monomial& monomial) {
    const bool kept = plan.keeps_all || in_polytope(monomial);
    bases.complete = bases.complete && kept;
    return kept;
  };
  for (std::size_t at = 0; at < plan.cliques.size(); ++at) {
    for (const int inequality : inequalities[at]) {
      const int degree = (plan.degree - model.inequalities[inequality].degree()) / 2;
      std::vector<Monomial> monomials = list_monomials(model, plan.cliques[at], degree, allowed);
      drop_dependent(model, equalities[at], degree, monomials);
      std::map<Monomial, std::vector<Monomial>> classes;
      for (const Monomial& monomial : monomials)
        classes[symmetry.parity(monomial)].push_back(monomial);
      for (auto& entry : classes) bases.blocks.push_back({inequality, std::move(entry.second)});
    }
  }
  std::ranges::stable_sort(bases.blocks, {}, &Basis::inequality);
  check_memory(model, bases);

  std::set<std::pair<int, Monomial>> seen;
  for (std::size_t at = 0; at < plan.cliques.size(); ++at) {
    for (const int equality : equalities[at]) {
      const Polynomial& zero = model.equalities[equality].constraint.entries.front();
      const Monomial parity = symmetry.parity(zero.terms().front().monomial);
      for (const Monomial& shift :
           monomials_up_to(model, plan.cliques[at], plan.degree - zero.degree())) {
        if (symmetry.parity(shift) == parity && seen.emplace(equality, shift).second)
          bases.shifts.push_back({equality, shift});
      }
    }
  }
  return bases;
}

}  // namespace planted
