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

/// Clears the denominators of the numbers that it has been shown, so that sums need no division.
struct Multiplier {
  mpz_class value = 1;

  void show(const mpq_class& number) {
    if (mpz_divisible_p(value.get_mpz_t(), number.get_den_mpz_t()) == 0)
      value = lcm(value, number.get_den());
  }
  void show(const Polynomial& polynomial) {
    for (const Term& term : polynomial.terms()) show(term.coefficient);
  }
  [[nodiscard]] mpz_class times(const mpq_class& number) const {
    return value / number.get_den() * number.get_num();
  }
};

/// A polynomial with integer coefficients.
using Terms = std::vector<std::pair<Monomial, mpz_class>>;
using Sum = MonomialMap<mpz_class>;

Terms cleared(const Polynomial& polynomial, const Multiplier& multiplier) {
  Terms terms;
  for (const Term& term : polynomial.terms())
    terms.emplace_back(term.monomial, multiplier.times(term.coefficient));
  return terms;
}

/// The Squares' matrix Q times `multiplier`. It is positive semidefinite, as each part is checked
/// to be.
struct Gram {
  Multiplier multiplier;
  mpz_class scale;
  std::vector<mpz_class> dominant;

  explicit Gram(const Squares& squares) {
    const auto size = std::ssize(squares.basis);
    require(squares.factor.empty() || std::ssize(squares.factor) == size,
            "a factor does not have one row for each basis element");
    const auto fits = [](std::int64_t entry) {
      return entry >= -largest_entry && entry <= largest_entry;
    };
    for (const auto& row : squares.factor) {
      require(row.size() <= longest_row && std::ranges::all_of(row, fits), "a factor is too large");
    }
    multiplier.show(squares.scale.value().exact);
    for (const GramEntry& entry : squares.dominant) multiplier.show(entry.value.value().exact);
    scale = multiplier.times(squares.scale.value().exact);
    require(scale >= 0, "a scale is negative");

    std::vector<mpz_class> surplus(size);
    for (const auto& [row, column, value] : squares.dominant) {
      require(row >= 0 && row < size && column >= 0 && column < size, "an entry is out of range");
      const mpz_class& entry = dominant.emplace_back(multiplier.times(value.value().exact));
      if (row == column) {
        surplus[row] += entry;
      } else {
        for (const int line : {row, column})
          entry < 0 ? surplus[line] += entry : surplus[line] -= entry;
      }
    }
    require(std::ranges::all_of(surplus, [](const mpz_class& left) { return left >= 0; }),
            "a matrix is not diagonally dominant");
  }
};

class Checker {
 public:
  explicit Checker(const Problem& problem) : problem_(problem), ring_(problem) {}

  /// Returns the degree of the proof.
  int check(const SosCertificate& certificate) {
    for (const Squares& squares : certificate.squares) subtract(squares);
    add_claim(certificate);
    for (const auto& [number, multiplier] : certificate.multiples) {
      check_variables(multiplier, problem_.variables.size());
      const Polynomial zero = ring_.reduce(constraint(number, Relation::zero).entries.front());
      add_product(-multiplier, zero);
      degree_ = std::max(degree_, multiplier.degree() + zero.degree());
    }
    for (const auto& [monomial, coefficient] : rest_) {
      if (coefficient == 0 || ring_.vanishes(monomial)) continue;
      reject("the two sides differ in the coefficient of {}",
             to_text(polynomial_of(1, monomial), problem_.variables));
    }
    return degree_ + (degree_ % 2);
  }

 private:
  [[nodiscard]] const Constraint& constraint(int number, Relation relation) const {
    require(number >= 0 && number < std::ssize(problem_.constraints) &&
                problem_.constraints[number].relation == relation,
            "constraint {} is not {}", number,
            relation == Relation::zero ? "an equality" : "an inequality");
    return problem_.constraints[number];
  }

  /// total += factor * left * right.
  template <class Left>
  void multiply_into(Sum& total, const mpz_class& factor, const Left& left, const Terms& right) {
    for (const auto& [first, first_coefficient] : left) {
      part_ = factor * first_coefficient;
      for (const auto& [second, second_coefficient] : right) {
        mpz_addmul(total[ring_.multiply(first, second)].get_mpz_t(), part_.get_mpz_t(),
                   second_coefficient.get_mpz_t());
      }
    }
  }

  /// Adds left * right / divisor to the rest.
  template <class Left>
  void add_product(const Left& left, const Polynomial& right, const mpz_class& divisor) {
    Multiplier of_right;
    of_right.show(right);
    const mpq_class share(1, divisor * of_right.value);
    const mpz_class before = of_rest_.value;
    of_rest_.show(share);
    if (const mpz_class growth = of_rest_.value / before; growth != 1) {
      for (auto term = rest_.begin(); term != rest_.end(); ++term) term.value() *= growth;
    }
    if (rest_.empty()) rest_.reserve(left.size());
    multiply_into(rest_, of_rest_.times(share), left, cleared(right, of_right));
  }

  void add_product(const Polynomial& left, const Polynomial& right) {
    Multiplier of_left;
    of_left.show(left);
    add_product(cleared(left, of_left), right, of_left.value);
  }

  void add_claim(const SosCertificate& certificate) {
    const auto& [goal, polynomials] = certificate.problem.objective;
    const bool is_norm = certificate.bound && goal == Goal::minimize_norm;
    require(certificate.direction.size() == (is_norm ? polynomials.size() : 0),
            "the direction does not fit the objective");
    if (!certificate.bound) return add_product(Polynomial(-1), 1);
    require(goal != Goal::feasibility, "there is no objective to bound");
    require(goal != Goal::prove || certificate.bound->value().exact >= 0, "the bound is negative");
    const Polynomial sign = goal == Goal::maximize ? -1 : 1;
    add_product(-sign, *certificate.bound);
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
      require(first || factor.side() == 1,
              "only the first constraint of a product can be a matrix");
      if (first) weight = factor;
      for (Polynomial& entry : weight.entries)
        entry = ring_.reduce(first ? entry : entry * factor.entries.front());
      first = false;
    }
    return weight;
  }

  void subtract(const Squares& squares) {
    const Constraint weight = weight_of(squares);
    const int side = weight.side();
    const Gram gram(squares);
    Multiplier of_basis;
    std::vector<int> degrees(side);
    for (const auto& element : squares.basis) {
      require(std::ssize(element) == side, "a basis element does not fit its constraint");
      for (int row = 0; row < side; ++row) {
        check_variables(element[row], problem_.variables.size());
        of_basis.show(element[row]);
        degrees[row] = std::max(degrees[row], element[row].degree());
      }
    }
    std::vector<std::vector<Terms>> by_row(side);
    for (const auto& element : squares.basis) {
      for (int row = 0; row < side; ++row) by_row[row].push_back(cleared(element[row], of_basis));
    }
    for (int cell = 0; cell < side * side; ++cell) {
      const Polynomial& entry = weight.entries[cell];
      if (entry.is_zero()) continue;
      add_product(expand(squares, gram, by_row[cell / side], by_row[cell % side]), -entry,
                  gram.multiplier.value * of_basis.value * of_basis.value);
      degree_ = std::max(degree_, entry.degree() + degrees[cell / side] + degrees[cell % side]);
    }
  }

  /// The sum of Q[i][j] left[i] right[j] over one triangle, twice off the diagonal. W is symmetric,
  /// so over all its cells that makes the whole sum.
  Sum expand(const Squares& squares, const Gram& gram, const std::vector<Terms>& left,
             const std::vector<Terms>& right) {
    Sum total(2 * gram.dominant.size());
    mpz_class entry;
    for (std::size_t i = 0; i < squares.factor.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        assign(entry, (i == j ? 1 : 2) * dot(squares.factor[i], squares.factor[j]));
        multiply_into(total, entry *= gram.scale, left[i], right[j]);
      }
    }
    for (std::size_t at = 0; const auto& [i, j, value] : squares.dominant) {
      entry = (i == j ? 1 : 2) * gram.dominant[at++];
      multiply_into(total, entry, left[i], right[j]);
    }
    return total;
  }

  const Problem& problem_;
  Ring ring_;
  Sum rest_;  ///< The claimed polynomial less the proof so far, times of_rest_.
  Multiplier of_rest_;
  mpz_class part_;
  int degree_ = 0;
};

void check_same_problem(const Problem& stated, const Problem& given) {
  const bool brings_claim =
      stated.objective.goal == Goal::prove && given.objective.goal != Goal::prove;
  require(stated.variables == given.variables, "it was made for a problem with other variables");
  require(stated.constraints == given.constraints,
          "it was made for a problem with other constraints");
  require(stated.objective == given.objective || brings_claim,
          "it was made for a problem with another objective");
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
