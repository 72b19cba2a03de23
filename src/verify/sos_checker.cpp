// The whole checker of sum-of-squares certificates. It trusts only the arithmetic of src/poly.
#include <algorithm>
#include <span>

#include "core/require.hpp"
#include "planted/certificate.hpp"
#include "poly/checks.hpp"
#include "poly/ring.hpp"

namespace planted {
namespace {

__extension__ using Wide = __int128;

// Twice a sum of 2^20 products of entries up to 2^52 stays below 2^127.
constexpr std::int64_t largest_entry = std::int64_t{1} << 52;
constexpr std::size_t longest_row = std::size_t{1} << 20;

Wide dot(std::span<const std::int64_t> left, std::span<const std::int64_t> right) {
  Wide total = 0;
  for (std::size_t at = 0; at < std::min(left.size(), right.size()); ++at) {
    total += static_cast<Wide>(left[at]) * right[at];
  }
  return total;
}

void assign(mpz_class& number, Wide value) {
  number = static_cast<std::int64_t>(value >> 64);
  number <<= 64;
  number += static_cast<std::uint64_t>(value);
}

/// Q is positive semidefinite, because each of its two parts is.
void check_gram(const Squares& squares) {
  const auto size = std::ssize(squares.basis);
  require(squares.scale.value().exact >= 0, "a scale is negative");
  require(squares.factor.empty() || std::ssize(squares.factor) == size,
          "a factor does not have one row for each basis element");
  const auto fits = [](std::int64_t entry) { return entry >= -largest_entry && entry <= largest_entry; };
  for (const auto& row : squares.factor) {
    require(row.size() <= longest_row && std::ranges::all_of(row, fits), "a factor is too large");
  }
  std::vector<mpq_class> surplus(size);
  for (const auto& [row, column, value] : squares.dominant) {
    require(row >= 0 && row < size && column >= 0 && column < size, "an entry is out of range");
    if (row == column) {
      surplus[row] += value.value().exact;
    } else {
      for (const int line : {row, column}) surplus[line] -= abs(value.value().exact);
    }
  }
  require(std::ranges::all_of(surplus, [](const mpq_class& left) { return left >= 0; }),
          "a matrix is not diagonally dominant");
}

/// Makes every coefficient of the basis and of Q an integer, so that sums need no division.
struct Denominators {
  mpz_class basis = 1;
  mpz_class gram;

  explicit Denominators(const Squares& squares) : gram(squares.scale.value().exact.get_den()) {
    for (const GramEntry& entry : squares.dominant) gram = lcm(gram, entry.value.value().exact.get_den());
    for (const auto& element : squares.basis) {
      for (const Polynomial& entry : element) {
        for (const Term& term : entry.terms()) basis = lcm(basis, term.coefficient.get_den());
      }
    }
  }
};

class Checker {
 public:
  explicit Checker(const Problem& problem) : problem_(problem), ring_(problem) {}

  /// Returns the degree of the proof.
  int check(const SosCertificate& certificate) {
    add_claim(certificate);
    for (const Squares& squares : certificate.squares) subtract(squares);
    for (const auto& [number, multiplier] : certificate.multiples) {
      check_variables(multiplier, problem_.variables.size());
      const Polynomial zero = ring_.reduce(constraint(number, Relation::zero).entries.front());
      add_product(-multiplier, zero);
      degree_ = std::max(degree_, multiplier.degree() + zero.degree());
    }
    for (const auto& [monomial, coefficient] : rest_) {
      if (coefficient == 0 || ring_.vanishes(monomial)) continue;
      reject("the two sides differ by {:.3g} in the coefficient of {}", coefficient.get_d(),
             to_text(polynomial_of(1, monomial), problem_.variables));
    }
    return degree_ + (degree_ % 2);
  }

 private:
  [[nodiscard]] const Constraint& constraint(int number, Relation relation) const {
    require(number >= 0 && number < std::ssize(problem_.constraints) &&
                problem_.constraints[number].relation == relation,
            "constraint {} is not {}", number, relation == Relation::zero ? "an equality" : "an inequality");
    return problem_.constraints[number];
  }

  void add_product(const Polynomial& left, const Polynomial& right) {
    for (const Term& first : left.terms()) {
      for (const Term& second : right.terms()) {
        rest_[ring_.multiply(first.monomial, second.monomial)] += first.coefficient * second.coefficient;
      }
    }
  }

  void add_claim(const SosCertificate& certificate) {
    const auto& [goal, polynomials] = certificate.problem.objective;
    const bool is_norm = certificate.bound && goal == Goal::minimize_norm;
    require(certificate.direction.size() == (is_norm ? polynomials.size() : 0), "the direction does not fit the objective");
    if (!certificate.bound) return add_product(-1, 1);
    require(goal != Goal::feasibility, "there is no objective to bound");
    require(goal != Goal::prove || certificate.bound->value().exact >= 0, "the bound is negative");
    const Polynomial sign = goal == Goal::maximize ? -1 : 1;
    add_product(*certificate.bound, -sign);
    if (!is_norm) return add_product(polynomials.front(), sign);
    mpq_class squared_length;
    for (std::size_t at = 0; const Rational& weight : certificate.direction) {
      add_product(polynomials[at++], weight);
      squared_length += weight.value().exact * weight.value().exact;
    }
    require(squared_length <= 1, "the direction is longer than 1");
  }

  /// W, row by row.
  [[nodiscard]] Constraint weight_of(const Squares& squares) const {
    Constraint weight{Relation::nonnegative, {1}};
    for (bool first = true; const int number : squares.constraints) {
      const Constraint& factor = constraint(number, Relation::nonnegative);
      require(first || factor.side() == 1, "only the first constraint of a product can be a matrix");
      if (first) weight = factor;
      for (Polynomial& entry : weight.entries) entry = ring_.reduce(first ? entry : entry * factor.entries.front());
      first = false;
    }
    return weight;
  }

  void subtract(const Squares& squares) {
    const Constraint weight = weight_of(squares);
    const int side = weight.side();
    check_gram(squares);
    std::vector<int> degrees(side);
    for (const auto& element : squares.basis) {
      require(std::ssize(element) == side, "a basis element does not fit its constraint");
      for (int row = 0; row < side; ++row) {
        check_variables(element[row], problem_.variables.size());
        degrees[row] = std::max(degrees[row], element[row].degree());
      }
    }
    for (int cell = 0; cell < side * side; ++cell) {
      const Polynomial& entry = weight.entries[cell];
      if (entry.is_zero()) continue;
      subtract_form(squares, cell / side, cell % side, entry);
      degree_ = std::max(degree_, entry.degree() + degrees[cell / side] + degrees[cell % side]);
    }
  }

  /// Subtracts weight * Q[i][j] basis[i][row] basis[j][column] over i >= j, twice where i > j. W is
  /// symmetric, so over all its cells that is the whole sum.
  void subtract_form(const Squares& squares, int row, int column, const Polynomial& weight) {
    const Denominators denominators(squares);
    std::vector<Polynomial> left;
    std::vector<Polynomial> right;
    for (const auto& element : squares.basis) {
      left.push_back(element[row] * polynomial_of(denominators.basis));
      right.push_back(element[column] * polynomial_of(denominators.basis));
    }
    MonomialMap<mpz_class> form;
    mpz_class part;
    const auto add = [&](std::size_t i, std::size_t j, const mpz_class& gram) {
      for (const Term& first : left[i].terms()) {
        part = gram * first.coefficient.get_num();
        if (i != j) part *= 2;
        for (const Term& second : right[j].terms()) {
          mpz_addmul(form[ring_.multiply(first.monomial, second.monomial)].get_mpz_t(),
                     part.get_mpz_t(), second.coefficient.get_num_mpz_t());
        }
      }
    };
    const auto whole = [&](const Rational& number) -> mpz_class {
      return number.value().exact.get_num() * (denominators.gram / number.value().exact.get_den());
    };
    const mpz_class scale = whole(squares.scale);
    mpz_class gram;
    for (std::size_t i = 0; i < squares.factor.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        assign(gram, dot(squares.factor[i], squares.factor[j]));
        add(i, j, gram *= scale);
      }
    }
    for (const GramEntry& entry : squares.dominant) add(entry.row, entry.column, whole(entry.value));

    const mpz_class divisor = denominators.gram * denominators.basis * denominators.basis;
    for (const auto& [monomial, total] : form) {
      mpq_class coefficient(total, divisor);
      coefficient.canonicalize();
      for (const Term& term : weight.terms()) {
        rest_[ring_.multiply(monomial, term.monomial)] -= coefficient * term.coefficient;
      }
    }
  }

  const Problem& problem_;
  Ring ring_;
  MonomialMap<mpq_class> rest_;  ///< The claimed polynomial less the proof so far.
  int degree_ = 0;
};

void check_same_problem(const Problem& stated, const Problem& given) {
  const bool brings_claim = stated.objective.goal == Goal::prove && given.objective.goal != Goal::prove;
  require(stated.variables == given.variables, "it was made for a problem with other variables");
  require(stated.constraints == given.constraints, "it was made for a problem with other constraints");
  require(stated.objective == given.objective || brings_claim, "it was made for a problem with another objective");
}

}  // namespace

Verdict verify(const SosCertificate& certificate, const Problem& problem) {
  validate(problem);
  try {
    validate(certificate.problem);
    check_same_problem(certificate.problem, problem);
    return {.accepted = true, .degree = Checker(problem).check(certificate)};
  } catch (const InputError& fault) {
    return {.reason = fault.what()};
  }
}

}  // namespace planted
