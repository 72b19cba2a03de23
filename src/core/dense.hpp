#pragma once

#include <Eigen/Core>
#include <optional>

// The only gateway to BLAS and LAPACK. A symmetric matrix is read from its lower triangle.
namespace planted {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using MatrixView = Eigen::Ref<const Matrix>;

/// While one lives, BLAS uses no threads of its own. They would compete with ours, and their number
/// would change the rounding.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas(SerialBlas&&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  SerialBlas& operator=(SerialBlas&&) = delete;
  ~SerialBlas();
};

Matrix product(const MatrixView& left, const MatrixView& right);
Matrix inner_products(const MatrixView& left, const MatrixView& right);  ///< left' right.
Matrix outer_products(const MatrixView& left, const MatrixView& right);  ///< left right'.
/// columns' columns, for half the work.
Matrix gram_matrix(const MatrixView& columns);
/// left' right in floats, for half the work.
Eigen::MatrixXf rough_inner_products(const Eigen::Ref<const Eigen::MatrixXf>& left,
                                     const Eigen::Ref<const Eigen::MatrixXf>& right);

struct Eigenpairs {
  Vector values;  ///< Descending.
  Matrix vectors;
};

/// The values are NaN if an entry is not finite.
Eigenpairs eigenpairs(Matrix symmetric);
Vector eigenvalues(Matrix symmetric);

/// The lower triangular L with L L' equal to the matrix, if that is positive definite.
std::optional<Matrix> cholesky(Matrix symmetric);

/// Replaces the vector v by (L L')^-1 v.
void solve_by_cholesky(const Matrix& lower, Vector& vector);

/// Replaces the columns C by C (L')^-1, for a lower triangular L.
void divide_by_transpose(Matrix& columns, const Matrix& lower);

/// The least t with a singular matrix - t metric, if the metric is positive definite.
std::optional<double> least_relative_eigenvalue(Matrix symmetric, Matrix metric);

}  // namespace planted
