#pragma once

#include "sdp/packed.hpp"

namespace planted {

/// The top eigenpairs of a symmetric matrix that changes a little at a time. While few are needed
/// they are refined from the last ones, which costs far less than a decomposition.
class Spectrum {
 public:
  explicit Spectrum(Index side) : side_(side) {}

  void update(const PackedView& matrix, bool exactly);
  /// Whether the pairs reach down to the level, as far as can be told.
  [[nodiscard]] bool covers(double level) const;
  /// Writes the part of the matrix above the level, less the level, and follows it from now on.
  void write_above(double level, const Eigen::Ref<Vector>& packed);

  [[nodiscard]] const Vector& values() const { return pairs_.values; }
  /// Of all calls so far, in seconds on a nominal core.
  [[nodiscard]] double work() const { return work_; }

 private:
  void guess(const PackedView& matrix);
  void refine(const PackedView& matrix, const Matrix& start);

  Index side_;
  Eigenpairs pairs_;
  double recent_rank_ = 0;  ///< Falls slowly, as eigenvalues that sink often rise again.
  double work_ = 0;
};

}  // namespace planted
