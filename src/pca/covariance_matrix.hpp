#pragma once

#include <span>
#include <vector>

#include "core/dense.hpp"
#include "core/monitor.hpp"
#include "planted/spike.hpp"

namespace planted {

using Variables = std::span<const Index>;

/// The side of the square pieces in which threads share a large matrix.
inline constexpr Index tile_side = 256;

/// A symmetric matrix A, which need not be positive semidefinite. It is stored whole, or as a root
/// Z with A = Z'Z. No entry should be far above 1.
class CovarianceMatrix {
 public:
  enum class Form { whole, root };

  CovarianceMatrix(Form form, Matrix stored);

  [[nodiscard]] Index size() const { return stored_.cols(); }
  /// The rows of the root; 0 for a matrix that is stored whole.
  [[nodiscard]] Index root_rows() const { return form_ == Form::root ? stored_.rows() : 0; }
  /// The work of reading an entry, where one that is stored takes 1.
  [[nodiscard]] Index entry_work() const { return 1 + (root_rows() / 24); }

  [[nodiscard]] const Vector& variances() const { return variances_; }
  /// Numbers c with A_ij^2 <= c_i c_j off the diagonal.
  [[nodiscard]] const Vector& couplings() const { return couplings_; }
  /// Numbers m with |A_ij| <= m_i off the diagonal.
  [[nodiscard]] const Vector& ceilings() const { return ceilings_; }
  /// A root's ceilings follow from its variances, until this has looked at every entry.
  void measure_ceilings(Monitor& monitor);

  /// How far rounding can move the largest eigenvalue of a block of this side, if that is `value`.
  [[nodiscard]] double rounding(Index side, double value) const;

  /// Whether what was regressed out leaves no variable more than round-off of its own variance.
  [[nodiscard]] bool is_exhausted() const {
    return (variances_.array() <= 1e-12 * first_variances_.array()).all();
  }

  /// The rows must ascend.
  [[nodiscard]] Matrix block(Variables rows, Variables columns) const;
  /// A matrix with the block's nonzero eigenvalues: the block itself, or a smaller one.
  [[nodiscard]] Matrix compact_block(Variables variables) const;
  /// Takes an eigenvector of the compact block to one of the block, not normalised.
  [[nodiscard]] Vector from_compact(Variables variables, const Vector& vector) const;
  /// A x at the given rows, or at all if there are none.
  [[nodiscard]] std::vector<double> times(const Factor& x, Variables rows = {}) const;

  /// Gives each variable that varies unit variance. Returns what each was divided by.
  Vector standardise();
  /// Leaves the covariance of what the scores along x do not predict: A - r r', for the
  /// returned r = A x / sqrt(x' A x). It is zero if the scores are only rounding error.
  Vector regress_out(const Factor& x);

 private:
  void summarise();
  [[nodiscard]] Vector combine_columns(const Factor& x) const;

  Form form_;
  Matrix stored_;
  Vector variances_;
  Vector couplings_;
  Vector ceilings_;
  Vector first_variances_;  ///< Before anything was regressed out.
  double magnitude_ = 0;    ///< The largest of those.
};

}  // namespace planted
