#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "planted/problem.hpp"

// An exact sum-of-squares proof, and its checker. The proof is the identity
//   claimed polynomial = the sum of the Squares + the sum of the Multiples,
// in which each square is nonnegative, and each multiple zero, wherever the constraints hold.
namespace planted {

/// An entry of a symmetric matrix, which stands for its mirror image too. Repeats add up.
struct GramEntry {
  int row;
  int column;
  Rational value;
};

/// The sum over i and j of Q[i][j] basis[i]' W basis[j]. W is the product of the listed
/// inequalities, of which only the first may be a matrix. Q = scale factor factor' + dominant.
struct Squares {
  std::vector<int> constraints = {};
  std::vector<std::vector<Polynomial>> basis = {};  ///< Each has one entry per row of W.
  Rational scale = {};                              ///< Nonnegative.
  /// No rows, or one for each basis element. They may stop short; the rest is zero.
  std::vector<std::vector<std::int64_t>> factor = {};
  /// No diagonal entry is less than the absolute sum of the rest of its row.
  std::vector<GramEntry> dominant = {};
};

/// A polynomial times an equality.
struct Multiple {
  int constraint;
  Polynomial multiplier;
};

struct SosCertificate {
  Problem problem;
  /// The claimed polynomial is f - bound to minimize or prove, bound - f to maximize, and
  /// <direction, polynomials> - bound for a norm. With no bound it is -1: there is no solution.
  std::optional<Rational> bound = {};
  std::vector<Rational> direction = {};  ///< At most 1 in length.
  std::vector<Squares> squares = {};
  std::vector<Multiple> multiples = {};
};

struct Verdict {
  bool accepted = false;
  std::string reason = {};  ///< Why not.
  /// The claim holds at every solution, and for every pseudoexpectation of this degree or more.
  int degree = 0;
};

/// Checks the certificate against the problem in exact arithmetic. A proof of an inequality also
/// fits a problem with the same variables and constraints that states no claim of its own.
[[nodiscard]] Verdict verify(const SosCertificate& certificate, const Problem& problem);

/// The identity, written out square by square. Nothing if it has more than `most_squares`.
[[nodiscard]] std::optional<std::string> readable_proof(const SosCertificate& certificate,
                                                        int most_squares = 100);

}  // namespace planted
