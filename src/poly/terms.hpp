#pragma once

#include <gmpxx.h>
#include <tsl/robin_map.h>

#include <string>
#include <vector>

#include "planted/polynomial.hpp"

// What a Rational and a Polynomial are made of.
namespace planted {

inline constexpr int most_variables = 65535;
inline constexpr int most_degree = 1000;

/// The variables' numbers in ascending order, each as often as its power. A string type, because
/// it holds up to seven without allocating, and hashes.
using Monomial = std::u16string;

template <class Value>
using MonomialMap = tsl::robin_map<Monomial, Value>;

/// By degree, then as in a dictionary.
inline bool precedes(const Monomial& left, const Monomial& right) {
  return left.size() != right.size() ? left.size() < right.size() : left < right;
}

Monomial times(const Monomial& left, const Monomial& right);

struct Fraction {
  mpq_class exact;
};

struct Term {
  Monomial monomial;
  mpq_class coefficient;

  bool operator==(const Term&) const = default;
};

/// Sorts the terms, adds the like ones and drops the zeros.
Polynomial collect(std::vector<Term> terms);

Polynomial combination(const std::vector<Polynomial>& parts, const std::vector<Rational>& weights);

Polynomial polynomial_of(const mpq_class& coefficient, Monomial monomial = {});

/// Zero if the polynomial has no such term.
mpq_class coefficient_of(const Polynomial& polynomial, const Monomial& monomial = {});

mpq_class power_of(int base, long exponent);

}  // namespace planted
