#include "baseline/leading_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/counting.hpp"
#include "core/dense.hpp"
#include "core/dense_floats.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

FloatRows rows_between(const RowMatrix& matrix, Index begin, Index end) {
  return {matrix.fibres.row<float>(matrix.first_row + begin), end - begin, matrix.fibres.length()};
}

Matrix gram_of_rows(const RowMatrix& matrix, Monitor& monitor) {
  constexpr Index most_tasks = 16;
  constexpr Index least_task_work = Index{1} << 23U;
  const Index side = matrix.fibres.length();
  const Index grain =
      std::max(divide_up(matrix.rows(), most_tasks), divide_up(least_task_work, side * side));
  std::vector<Eigen::MatrixXf> parts(divide_up(matrix.rows(), grain));
  parallel_ranges(matrix.rows(), grain, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    parts[begin / grain] = lower_gram(rows_between(matrix, begin, end));
  });
  Matrix gram = Matrix::Zero(side, side);
  for (const Eigen::MatrixXf& part : parts) gram += part.cast<double>();
  return gram;
}

}  // namespace

std::vector<double> RowMatrix::times(std::span<const double> vector) const {
  constexpr Index least_task_size = Index{1} << 17U;
  const std::vector<float> input(vector.begin(), vector.end());
  std::vector<float> out(rows());
  parallel_ranges(rows(), divide_up(least_task_size, fibres.length()), [&](Index begin, Index end) {
    multiply_floats(rows_between(*this, begin, end), input.data(), &out[begin]);
  });
  return {out.begin(), out.end()};
}

std::vector<double> highest_eigenvector(const SymmetricOperator& matrix, Monitor& monitor) {
  constexpr LanczosRule precise{.basis_size = 14, .most_restarts = 300, .tolerance = 1e-5};
  constexpr LanczosRule one_round{
      .basis_size = 8, .most_restarts = 1, .tolerance = std::numeric_limits<float>::max()};
  if (auto vector = top_eigenvector(matrix, precise, monitor)) return *vector;
  monitor.throw_if_cancelled();
  Monitor overtime({});
  // Only a matrix of zeros gives none, and then any vector will do.
  return top_eigenvector(matrix, one_round, overtime).value_or(std::vector(matrix.size, 1.0));
}

std::vector<double> leading_singular_vector(const RowMatrix& matrix, Monitor& monitor) {
  // Up to this side, forming the Gram matrix takes less time than a few dozen passes.
  constexpr Index largest_formed = 256;
  const Index side = matrix.fibres.length();
  if (side > largest_formed || matrix.rows() < 4 * side) {
    const auto in_one_pass = [&](std::span<const double> vector) {
      return matrix.fibres.multiply_gram(matrix.first_row, vector);
    };
    return highest_eigenvector({side, in_one_pass}, monitor);
  }
  const Matrix gram = gram_of_rows(matrix, monitor);
  const auto formed = [&](std::span<const double> vector) {
    std::vector<double> out(side);
    Vector::Map(out.data(), side).noalias() =
        gram.selfadjointView<Eigen::Lower>() * Vector::Map(vector.data(), side);
    return out;
  };
  return highest_eigenvector({side, formed}, monitor);
}

std::vector<double> leading_eigenvector(const RowMatrix& matrix, int sign, Monitor& monitor) {
  const Index side = matrix.rows();
  if (sign != 0) {
    const auto with_sign = [&](std::span<const double> vector) {
      std::vector<double> out = matrix.times(vector);
      Vector::Map(out.data(), side) *= sign;
      return out;
    };
    return highest_eigenvector({side, with_sign}, monitor);
  }
  // A singular vector can mix the eigenvectors of +s and -s. This keeps the larger part.
  std::vector<double> leading = leading_singular_vector(matrix, monitor);
  const std::vector<double> product = matrix.times(leading);
  auto vector = Vector::Map(leading.data(), side);
  const auto image = Vector::Map(product.data(), side);
  vector = (image.norm() * vector) + (std::copysign(1.0, vector.dot(image)) * image);
  return leading;
}

}  // namespace planted
