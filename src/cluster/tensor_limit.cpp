#include "cluster/tensor_limit.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/sos_rounding.hpp"
#include "core/counting.hpp"

namespace planted {
namespace {

/// A pass over the pairs takes (points monomials)^2 operations, and the search monomials^4.
constexpr double most_monomials = 45;
constexpr double most_points_times_monomials = 7200;
/// Pairs further beyond the limit are out of the question anyway, and would make the search stiff.
constexpr double dearest_pair = 1e3;

std::vector<std::vector<int>> list_monomials(Index dimension, int degree) {
  if (degree == 0) return {{}};
  std::vector<std::vector<int>> monomials;
  for (const auto& lower : list_monomials(dimension, degree - 1)) {
    for (int axis = lower.empty() ? 0 : lower.back(); axis < dimension; ++axis)
      monomials.emplace_back(lower).push_back(axis);
  }
  return monomials;
}

/// The mean product of two monomials of a standard Gaussian.
double gaussian_product(std::vector<int> axes, const std::vector<int>& more) {
  axes.insert(axes.end(), more.begin(), more.end());
  std::ranges::sort(axes);
  double mean = 1;
  for (Index at = 0, run = 1; at < std::ssize(axes); at += 2) {
    run = at > 0 && axes[at] == axes[at - 1] ? run + 2 : 1;
    mean *= axes[at] == axes[at + 1] ? run : 0;
  }
  return mean;
}

/// The weights of the pairs, over size^2, in a random set from the group of a random point.
Matrix group_weights(std::span<const int> groups, Index size) {
  const Eigen::Map<const Eigen::ArrayXi> labels(groups.data(), std::ssize(groups));
  const double share = (size - 1.0) / (size * (labels >= 0).count());
  Matrix weights = Matrix::Zero(labels.size(), labels.size());
  for (Index point = 0; point < labels.size(); ++point) {
    const Vector is_partner = (labels == labels[point]).cast<double>();
    if (labels[point] >= 0)
      weights.col(point) = is_partner * share / std::max(is_partner.sum() - 1, 1.0);
  }
  return weights;
}

}  // namespace

TensorLimit::TensorLimit(Matrix points, int moment, std::span<const int> groups, Index size)
    : points_(std::move(points)), factors_(points_.rows(), points_.rows()) {
  const Index dimension = points_.cols();
  const double most = std::min(most_monomials, most_points_times_monomials / points_.rows());
  int degree = moment / 2;
  while (degree > 1 && log_binomial(dimension + degree - 1, degree) > std::log(most + 0.5))
    --degree;
  monomials_ = list_monomials(dimension, degree);

  // A difference has twice the variance, and its length is independent of its direction.
  double radial = std::pow(2, moment / 2);
  for (int power = 2 * degree; power < moment; power += 2) radial *= dimension + power;
  const Index side = std::ssize(monomials_);
  const auto [values, vectors] =
      eigenpairs(Matrix::NullaryExpr(side, side, [&](Index row, Index column) {
        return radial * gaussian_product(monomials_[row], monomials_[column]);
      }));
  whitener_ = vectors * values.cwiseSqrt().cwiseInverse().asDiagonal();

  const Matrix squares = pair_squares(points_);
  factors_.setOnes();
  for (int power = 2 * degree; power < moment; power += 2) factors_.array() *= squares.array();
  const Matrix moments = second_moments(0, group_weights(groups, size));
  bound_ = std::max(sos_slack * eigenvalues(moments)[0], 1e-6);  // Clusters may be duplicates.

  const Matrix sizes = prices(even_roots(), 0, points_.rows()) / bound_;
  factors_.array() *= (dearest_pair / sizes.array()).min(1) / bound_;
}

Matrix TensorLimit::monomials_of(const Matrix& differences) const {
  Matrix values(differences.rows(), std::ssize(monomials_));
  for (Index column = 0; const auto& axes : monomials_) {
    auto value = values.col(column++).array();
    value = differences.col(axes[0]);
    for (const int axis : std::span(axes).subspan(1)) value *= differences.col(axis).array();
  }
  return values;
}

/// The weighted sum of f f'.
Matrix TensorLimit::second_moments(Index first, const MatrixView& weights) const {
  Matrix sum = Matrix::Zero(whitener_.rows(), whitener_.rows());
  for (Index column = 0; column < weights.cols(); ++column) {
    const std::vector<Index> rows = positive_rows(weights.col(column));
    const Index point = first + column;
    const Matrix values = monomials_of(points_(rows, Eigen::all).rowwise() - points_.row(point));
    const Vector scales = weights.col(column)(rows).cwiseProduct(factors_.col(point)(rows));
    sum += inner_products(values, scales.asDiagonal() * values);
  }
  return inner_products(whitener_, product(sum, whitener_));
}

/// The roots are a packed symmetric matrix, whose square is the multiplier.
Vector TensorLimit::even_roots() const { return Blocks(whitener_.rows()).identity().normalized(); }

Matrix TensorLimit::prices(const Vector& roots, Index first, Index count) const {
  const Matrix mixes = product(whitener_, unpack(roots, whitener_.rows()));
  // Monomials of degree 1 can be mixed before the points are paired, which is much quicker.
  const Matrix mixed = monomials_[0].size() == 1 ? product(points_, mixes) : Matrix();
  Matrix prices = Matrix::Zero(points_.rows(), count);
  for (Index point = first; point < first + count; ++point) {
    auto price = prices.col(point - first).array();
    for (const auto& axis : mixed.colwise()) price += (axis.array() - axis[point]).square();
    if (mixed.size() > 0) continue;
    const Matrix terms = product(monomials_of(points_.rowwise() - points_.row(point)), mixes);
    for (const auto& term : terms.colwise()) price += term.array().square();
  }
  return prices.cwiseProduct(factors_.middleCols(first, count));
}

Vector TensorLimit::slope(const Vector& roots, Index first, const MatrixView& weights) const {
  const Matrix half = product(second_moments(first, weights), unpack(roots, whitener_.rows()));
  return pack(half + half.transpose());
}

std::pair<double, Vector> TensorLimit::mean_logarithm(const Vector& roots) const {
  const auto [values, vectors] = eigenpairs(unpack(roots, whitener_.rows()));
  return {values.array().square().log().mean(),
          pack(outer_products(vectors * values.cwiseInverse().asDiagonal(), vectors)) *
              (2.0 / values.size())};
}

}  // namespace planted
