#include "sos/ranges.hpp"

#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <cmath>
#include <map>

#include "poly/terms.hpp"
#include "sdp/program.hpp"
#include "sos/numbers.hpp"

namespace planted {
namespace {

/// square x^2 + linear x.
struct Parabola {
  double square = 0;
  double linear = 0;

  [[nodiscard]] double greatest(const Range& range) const {
    const auto at = [&](double x) { return x * (square == 0 ? linear : (square * x) + linear); };
    if (square < 0) return at(std::clamp(-linear / (2 * square), range.low, range.high));
    return std::max(at(range.low), at(range.high));
  }

  /// To where it is at least `least`.
  void narrow(double least, Range& range) const {
    Range allowed;
    if (square < 0) {
      const double centre = -linear / (2 * square);
      const double radius = std::sqrt((centre * centre) + (least / square));
      allowed = {centre - radius, centre + radius};
    } else if (square == 0) {
      (linear > 0 ? allowed.low : allowed.high) = least / linear;
    }
    const Range narrowed{std::max(range.low, allowed.low), std::min(range.high, allowed.high)};
    if (narrowed.low <= narrowed.high) range = narrowed;
  }
};

void propagate(const Polynomial& polynomial, double sign, std::vector<Range>& ranges) {
  std::map<int, Parabola> parts;
  double total = 0;
  for (const auto& [monomial, exact] : polynomial.terms()) {
    if (monomial.size() > 2 || (monomial.size() == 2 && monomial[0] != monomial[1])) return;
    const double coefficient = sign * exact.get_d();
    if (monomial.empty()) total = coefficient;
    if (monomial.size() == 1) parts[monomial[0]].linear = coefficient;
    if (monomial.size() == 2) parts[monomial[0]].square = coefficient;
  }
  int unbounded = 0;
  for (const auto& [variable, part] : parts) {
    const double most = part.greatest(ranges[variable]);
    std::isfinite(most) ? total += most : ++unbounded;
  }
  for (const auto& [variable, part] : parts) {
    const double most = part.greatest(ranges[variable]);
    if (unbounded == 0) part.narrow(most - total, ranges[variable]);
    if (unbounded == 1 && !std::isfinite(most)) part.narrow(-total, ranges[variable]);
  }
}

}  // namespace

std::vector<Range> implied_ranges(const Problem& problem) {
  constexpr int rounds = 4;
  std::vector<Range> ranges(problem.variables.size());
  for (std::size_t at = 0; at < ranges.size(); ++at) {
    const Domain domain = problem.variables[at].domain;
    if (domain != Domain::real) ranges[at] = {domain == Domain::spin ? -1.0 : 0.0, 1};
  }
  for (int round = 0; round < rounds; ++round) {
    for (const Constraint& constraint : problem.constraints) {
      const std::size_t side = constraint.side();
      for (std::size_t row = 0; row < side; ++row)
        propagate(constraint.entries[row * (side + 1)], 1, ranges);
      if (constraint.relation == Relation::zero) propagate(constraint.entries.front(), -1, ranges);
    }
  }
  return ranges;
}

std::vector<int> balancing_exponents(const std::vector<Polynomial>& polynomials,
                                     const std::vector<bool>& chosen) {
  // One equation per term: log|coefficient| + its variables' exponents = its polynomial's level.
  const Index count = std::ssize(chosen);
  Triplets entries;
  std::vector<double> wanted;
  for (Index level = count; const Polynomial& polynomial : polynomials) {
    for (const auto& [monomial, coefficient] : polynomial.terms()) {
      for (const int variable : monomial) {
        if (chosen[variable]) entries.emplace_back(wanted.size(), variable, 1);
      }
      entries.emplace_back(wanted.size(), level, -1);
      wanted.push_back(-log2_size(coefficient));
    }
    ++level;
  }
  // A weak pull to zero settles what the coefficients leave open.
  for (Index variable = 0; variable < count; ++variable) {
    entries.emplace_back(wanted.size(), variable, 0.05);
    wanted.push_back(0);
  }
  const Sparse equations = sparse_of(std::ssize(wanted), count + std::ssize(polynomials), entries);
  Eigen::LeastSquaresConjugateGradient<Sparse> solver(equations);
  const Vector best =
      solver.setTolerance(1e-8).solve(Eigen::Map<const Vector>(wanted.data(), std::ssize(wanted)));
  std::vector<int> exponents(count);
  for (Index variable = 0; variable < count; ++variable) {
    // Coefficients always differ somewhat, and that is no reason to rescale.
    if (std::abs(best[variable]) >= 2)
      exponents[variable] = static_cast<int>(std::lround(best[variable]));
  }
  return exponents;
}

}  // namespace planted
