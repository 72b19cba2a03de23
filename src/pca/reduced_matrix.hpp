#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pca/covariance_matrix.hpp"

namespace planted {

/// Counts work, in about the time that reading an entry of a stored matrix takes.
struct WorkMeter {
  Index spent = 0;
  Index limit;
  Monitor* monitor;

  /// Throws Cancelled, and spends nothing, if that much is not left or the monitor says stop.
  void spend(Index work);
  /// Throws Cancelled now if that much is not left.
  void expect(Index work) const;
};

/// What is left of the question "does a block of A have an eigenvalue above the threshold t?" once
/// the variables F are fixed in the block. By the Schur complement, the block of F and T has one
/// exactly when the block T of B = A + A_.F (t - A_FF)^-1 A_F. has.
///
/// B is indexed by places among the candidates for T. Its rows are worked out on demand.
class ReducedMatrix {
 public:
  /// The variables ascend.
  ReducedMatrix(const CovarianceMatrix& covariance, Variables fixed, std::vector<Index> candidates,
                double threshold, WorkMeter& meter);

  /// The variables that take the fixed ones above the threshold, if none or one is enough. Nothing
  /// below has a meaning then.
  [[nodiscard]] const std::optional<std::vector<Index>>& excess() const { return excess_; }

  [[nodiscard]] Index size() const { return std::ssize(candidates_); }
  [[nodiscard]] const std::vector<Index>& candidates() const { return candidates_; }
  /// t - B_ii, which is positive.
  [[nodiscard]] const Vector& room() const { return room_; }
  /// Numbers s with |B_ij| <= s_i s_j off the diagonal.
  [[nodiscard]] const Vector& reach() const { return reach_; }
  /// Numbers m and l with |B_ij| <= m_i + l_i l_j off the diagonal.
  [[nodiscard]] auto ceilings() const { return covariance_->ceilings()(Variables(candidates_)); }
  [[nodiscard]] const Vector& lift_lengths() const { return lift_lengths_; }

  /// Drops the candidates that the reaches alone keep out of every block of this side that exceeds.
  void drop_by_trace(Index side);
  /// Whether the block of all the candidates stays below the threshold.
  [[nodiscard]] bool is_below_as_a_whole();

  [[nodiscard]] Index row_work() const {
    return size() * (covariance_->entry_work() + (lift_.cols() / 8));
  }
  /// Works out these rows together, which is faster than one by one.
  void prepare(std::span<const Index> places);
  /// With 0 on the diagonal. Valid until another row is worked out.
  [[nodiscard]] double* row(Index place);

 private:
  [[nodiscard]] Matrix rows_at(std::span<const Index> places);

  const CovarianceMatrix* covariance_;
  WorkMeter* meter_;
  std::vector<Index> candidates_;
  std::optional<std::vector<Index>> excess_;
  Matrix lift_;  ///< L, with B = A + L L'.
  Vector room_;
  Vector reach_;
  Vector lift_lengths_;
  std::vector<Matrix> batches_;
  std::vector<double*> rows_;  ///< Into the batches; null for a row that is not there.
  Index stored_entries_ = 0;
};

}  // namespace planted
