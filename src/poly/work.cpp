#include "poly/work.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"

namespace planted {
namespace {

constexpr std::size_t most_power_bits = 1'000'000;

std::size_t coefficient_bits(const Polynomial& polynomial) {
  std::size_t most = 0;
  for (const Term& term : polynomial.terms()) {
    most = std::max(most, mpz_sizeinbase(term.coefficient.get_num_mpz_t(), 2) +
                              mpz_sizeinbase(term.coefficient.get_den_mpz_t(), 2));
  }
  return most;
}

/// Of making one term. GMP's time for long fractions grows about as this power of their length.
double term_work(double degree, double bits) {
  return 1 + (degree / 32) + std::pow(bits / 512, 1.5);
}

}  // namespace

double sum_work(const std::vector<Polynomial>& parts) {
  double work = 0;
  // A copy is quick, but stays in memory.
  for (const Polynomial& part : parts) {
    work += 3 * static_cast<double>(part.terms().size()) *
            term_work(part.degree(), coefficient_bits(part));
  }
  return work;
}

double product_work(const Polynomial& left, const Polynomial& right) {
  const double pairs = static_cast<double>(left.terms().size()) * right.terms().size();
  return 3 + (pairs * term_work(left.degree() + right.degree(),
                                coefficient_bits(left) + coefficient_bits(right)));
}

double power_work(const Polynomial& base, int exponent) {
  const auto terms = static_cast<double>(base.terms().size());
  const auto bits = static_cast<double>(coefficient_bits(base));
  const double degree = base.degree();
  const std::size_t variables = variables_in({&base, 1}).size();
  // A power has no more terms than there are choices of the base's, nor than there are monomials.
  double choices = 1;
  double monomials = 1;
  double work = terms;
  for (int taken = 1; taken < exponent; ++taken) {
    choices *= (terms + taken - 1) / taken;
    for (int reached = ((taken - 1) * base.degree()) + 1; reached <= taken * degree; ++reached)
      monomials *= static_cast<double>(variables + reached) / reached;
    work +=
        std::min(choices, monomials) * terms * term_work((taken + 1) * degree, (taken + 1) * bits);
  }
  return work;
}

void check_power(const Polynomial& base, int exponent) {
  require(exponent >= 0 && exponent <= most_degree, "a power must be from 0 to {}", most_degree);
  require(base.degree() * exponent <= most_degree, "a degree is above the limit of {}",
          most_degree);
  require(coefficient_bits(base) * exponent <= most_power_bits, "this power is too large");
}

}  // namespace planted
