#pragma once

#include "sdp/splitting.hpp"

namespace planted {

/// Between the rows, packed, with lengths measured in the unit.
Vector half_squared_distances(const Matrix& points, double unit = 1);

/// Multipliers that bound the cost from below by sum(rows) + k t - |factor|^2 - limit, where t is
/// the least eigenvalue of matrix - (rows 1' + 1 rows') / 2 + factor factor'.
struct KmeansDual {
  double bound;  ///< That number, in floating point.
  double limit;
  Matrix matrix;  ///< No entry exceeds that of cost + limit L.
  Vector rows;
  Matrix factor;  ///< Uses that no eigenvalue of Z is above 1.
};

/// Minimises <cost, Z> over Peng and Wei's matrices, with <L, Z> <= 1 if a nonnegative L is given.
/// The simple set is that limit and Z >= 0. The rest is 1 1' / n plus a centred matrix of trace
/// k - 1.
class KmeansSplitting final : public Splitting {
 public:
  /// The stiffness multiplies the first penalty; above 1, a rough bound comes sooner.
  KmeansSplitting(Index side, Index k, const Vector& cost, double stiffness = 1,
                  Vector limited = {});

  [[nodiscard]] const PsdCone& cone() const override { return cone_; }
  [[nodiscard]] std::pair<Vector, Vector> start() override;
  void project(const Vector& state, Vector& projected, bool exactly) override;
  void fit(Vector& matrix, double penalty) override;
  [[nodiscard]] double value() const override { return value_; }
  [[nodiscard]] double bound(const Vector& dual) const override;

  /// Of value() and bound(): the size of the cost of 1 1' / n.
  [[nodiscard]] double unit() const { return unit_; }
  /// The multipliers behind bound(), for the cost as it was given.
  [[nodiscard]] KmeansDual complete(const Vector& dual) const;

 private:
  [[nodiscard]] double step_to_limit(const Vector& matrix, double step) const;
  [[nodiscard]] Vector below_cost(const Vector& dual) const;
  /// The matrix on the vectors that sum to zero. The constant one gets the largest eigenvalue.
  [[nodiscard]] Matrix on_centred(const Vector& packed) const;

  Index side_;
  Index k_;
  double stiffness_;
  PsdCone cone_;
  Vector uniform_;
  double unit_;
  Vector cost_;
  Vector limited_;
  Vector centred_;
  double multiplier_ = 0;  ///< Of the limit, in the last fit.
  double value_ = 0;
};

struct KmeansRelaxation {
  SolverEnding ending;
  Matrix membership;  ///< For a partition, 1 / size between the points of each cluster, else 0.
  double value;       ///< Of that matrix, which is only nearly feasible.
  double bound;       ///< On every partition's sum of squares, up to floating-point error.
  Index steps;
};

/// Peng and Wei's relaxation of k-means: minimise <squared distances, Z> / 2 over the matrices Z
/// that are positive semidefinite and nonnegative, with rows that sum to 1 and trace k. Each point
/// is a row.
KmeansRelaxation relax_kmeans(const Matrix& points, Index k, double tolerance, Monitor& monitor);

}  // namespace planted
