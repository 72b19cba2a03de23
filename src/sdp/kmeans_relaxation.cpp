#include "sdp/kmeans_relaxation.hpp"

#include "core/require.hpp"

namespace planted {
namespace {

/// Writes P matrix P + offset 1 1' / side, where P subtracts the mean.
void centre(const Vector& packed, Index side, double offset, Vector& centred) {
  const Vector means = packed_product(packed, Vector::Ones(side)) / side;
  const Vector shifts = means.array() - ((means.mean() + (offset / side)) / 2);
  centred.resize(packed.size());
  for (Index row = 0; row < side; ++row) {
    const auto line = Eigen::seqN(packed_size(row), row);
    centred(line) =
        packed(line).array() - (std::numbers::sqrt2 * (shifts.head(row).array() + shifts[row]));
    centred[packed_place(row, row)] = packed[packed_place(row, row)] - (2 * shifts[row]);
  }
}

/// The simple set is the nonnegative matrices. The rest is 1 1' / n plus a centred matrix of trace
/// k - 1.
class KmeansSplitting final : public Splitting {
 public:
  KmeansSplitting(const Matrix& points, Index k)
      : side_(points.rows()),
        k_(k),
        cone_(Blocks(side_), k - 1),
        cost_(packed_size(side_)),
        uniform_(pack(Matrix::Constant(side_, side_, 1.0 / side_))) {
    const Matrix columns = points.transpose();
    for_each_cell(side_, [&](Index row, Index column, Index place) {
      cost_[place] =
          packed_weight(row, column) * (columns.col(row) - columns.col(column)).squaredNorm() / 2;
    });
    total_ = std::max(cost_.dot(uniform_), std::numeric_limits<double>::min());
    cost_ /= total_;
  }

  [[nodiscard]] const PsdCone& cone() const override { return cone_; }

  [[nodiscard]] std::pair<Vector, Vector> start() override {
    Vector gradient;
    centre(cost_, side_, 0, gradient);
    return {uniform_, gradient};
  }

  void project(const Vector& state, Vector& projected, bool exactly) override {
    // No eigenvalue is below minus the norm, so this puts the constant vector out of the cone's
    // reach.
    centre(state, side_, -state.norm() - k_, centred_);
    cone_.project(centred_, projected, exactly);
    projected += uniform_;
  }

  void fit(Vector& matrix, double penalty) override {
    matrix = (matrix - cost_ * (1 / penalty)).cwiseMax(0);
    value_ = cost_.dot(matrix);
  }

  [[nodiscard]] double value() const override { return value_; }

  /// The dual is the cost less a nonnegative matrix, and no eigenvalue of Z is above 1.
  [[nodiscard]] double bound(const Vector& dual) const override {
    const Vector below_cost = dual.cwiseMin(cost_);
    Vector centred;
    centre(below_cost, side_, below_cost.norm(), centred);
    return below_cost.dot(uniform_) + eigenvalues(unpack(centred, side_)).tail(k_ - 1).sum();
  }

  /// The sum of squares about the mean, which is the unit of the cost.
  [[nodiscard]] double total() const { return total_; }

 private:
  Index side_;
  Index k_;
  PsdCone cone_;
  Vector cost_;
  Vector uniform_;
  Vector centred_;
  double total_;
  double value_ = 0;
};

}  // namespace

KmeansRelaxation relax_kmeans(const Matrix& points, Index k, double tolerance, Monitor& monitor) {
  require(k >= 2 && k <= points.rows(), "k is {}; it must be from 2 to the {} points", k,
          points.rows());
  const SerialBlas serial;
  KmeansSplitting splitting(points, k);
  DouglasRachford iteration(splitting);
  const Ending ending = iteration.run({.tolerance = tolerance, .floor = 1e-6}, INFINITY, monitor);
  return {ending, unpack(iteration.projected(), points.rows()),
          splitting.total() * splitting.value(),
          splitting.total() * splitting.bound(iteration.dual()), iteration.steps()};
}

}  // namespace planted
