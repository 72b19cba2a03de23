#include "cluster/pair_splitting.hpp"

#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

constexpr Index pair_band = 16;
constexpr int first_evaluations = 40;
constexpr int later_evaluations = 6;
/// Sets of any larger size remain feasible, and the columns' projections are never degenerate.
constexpr double size_shortfall = 0.01;

}  // namespace

std::vector<Index> positive_rows(const Eigen::Ref<const Vector>& column) {
  std::vector<Index> rows(column.size());
  Index count = 0;
  // A branch here would be unpredictable.
  for (Index row = 0; row < column.size(); ++row) {
    rows[count] = row;
    count += column[row] > 0 ? 1 : 0;
  }
  rows.resize(count);
  return rows;
}

PairSplitting::PairSplitting(const PairLimits& limits, Index side, Index size, Matrix cost)
    : limits_(limits),
      side_(side),
      size_(size - size_shortfall),
      cost_(std::move(cost)),
      unit_(is_linear() ? 1 : size_ / side),
      cone_(Blocks(side)),
      columns_(side),
      fitted_(side, side) {}

/// Starts from the solution without the cone, with a linear cost smoothed by a square.
std::pair<Vector, Vector> PairSplitting::start() {
  const Vector roots = limits_.even_roots() * std::sqrt(unit_) / 2;
  multipliers_.resize(roots.size() + 1);
  multipliers_ << roots, unit_ / 2;
  accuracy_ = 1e-6 * unit_;
  minimise(Matrix::Zero(side_, side_), unit_ * side_ / size_, first_evaluations);
  return {fitted_.reshaped(), fitted_.reshaped()};
}

void PairSplitting::project(const Vector& state, Vector& projected, bool exactly) {
  const auto whole = state.reshaped(side_, side_);
  const Vector packed = pack((whole + whole.transpose()) / 2);
  Vector positive(packed.size());
  cone_.project(packed, positive, exactly);
  projected = unpack(positive, side_).reshaped();
  projected_ = projected;
}

void PairSplitting::fit(Vector& matrix, double penalty) {
  penalty_ = penalty;
  const double stiffness = penalty + (is_linear() ? 0 : 1);
  minimise(penalty * matrix.reshaped(side_, side_), stiffness, later_evaluations);
  matrix = fitted_.reshaped();
  // The next fit need only be accurate beside the splitting's residual.
  accuracy_ = 3e-3 * stiffness * (matrix - projected_).squaredNorm() / (size_ * size_);
}

/// Fits the minimiser of stiffness |M|^2 / 2 + <cost - pull, M> under all constraints but the cone.
void PairSplitting::minimise(Matrix pull, double stiffness, int evaluations) {
  if (is_linear()) pull -= cost_;
  search_.minimise(
      [&](const Vector& at, Vector& gradient) { return respond(pull, stiffness, at, gradient); },
      multipliers_, accuracy_, evaluations);
}

/// Fits the minimiser of the Lagrangian. Returns the negated dual function, over size^2.
double PairSplitting::respond(const Matrix& pull, double stiffness, const Vector& multipliers,
                              Vector& gradient) {
  const Index count = multipliers.size() - 1;
  const Vector roots = multipliers.head(count);
  const double reward = multipliers[count];
  Matrix sums(count + 2, divide_up(side_, pair_band));
  parallel_ranges(side_, pair_band, [&](Index begin, Index end) {
    auto band = fitted_.middleCols(begin, end - begin);
    band =
        ((pull.middleCols(begin, end - begin) - limits_.prices(roots, begin, end - begin)).array() +
         reward) *
        (1 / stiffness);
    for (Index point = begin; point < end; ++point)
      columns_[point].project(fitted_.col(point), point, size_);
    sums.col(begin / pair_band) << -limits_.slope(roots, begin, band), band.sum(),
        band.squaredNorm();
  });
  const Vector means = sums.rowwise().sum() / (size_ * size_);
  // A root at 0 has no gradient and would stay there. A faint barrier keeps it away.
  const double barrier = 1e-4 * unit_ * unit_;
  const auto [logarithm, repulsion] = limits_.mean_logarithm(roots);
  gradient.resize(count + 1);
  gradient << means.head(count) + 2 * roots - barrier * repulsion, means[count] - 1;
  imbalance_ =
      (roots.norm() * gradient.head(count).norm() / 2) + std::abs(reward * gradient[count]);
  return (stiffness * means[count + 1] / 2) + roots.squaredNorm() - reward - (barrier * logarithm);
}

double PairSplitting::value() const {
  return is_linear() ? cost_.cwiseProduct(fitted_).sum() : fitted_.squaredNorm() / 2;
}

/// The fit minimises cost - <dual, M>, and what is left is to make the dual positive semidefinite.
double PairSplitting::bound(const Vector& dual) const {
  const auto fit = fitted_.reshaped();
  const double reached = value() - (size_ * size_ * imbalance_);
  if (is_linear()) {
    const auto whole = dual.reshaped(side_, side_);
    return reached - dual.dot(fit) +
           (size_ * eigenvalues((whole + whole.transpose()) / 2).minCoeff());
  }
  // The cone's own dual is, and under a square the change to it costs only its square.
  const Vector change = penalty_ * (fit - projected_);
  return reached - std::max((dual + change).dot(fit), 0.0) - (change.squaredNorm() / 2);
}

}  // namespace planted
