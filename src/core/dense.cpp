#include "core/dense.hpp"

#include <cblas.h>

#include <limits>
#include <mutex>

// Otherwise the header defines the macro I.
#define HAVE_LAPACK_CONFIG_H
#define LAPACK_COMPLEX_CPP
#include <lapacke.h>

#include "core/dense_floats.hpp"
#include "planted/control.hpp"

// Only the builds of OpenBLAS that have threads define this.
extern "C" [[gnu::weak]] int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)

namespace planted {
namespace {

struct BlasThreads {
  std::mutex changing;
  int jobs = 0;
  int before = 1;
};

BlasThreads& blas_threads() {
  static BlasThreads threads;
  return threads;
}

Matrix multiply(const MatrixView& left, CBLAS_TRANSPOSE turn_left, const MatrixView& right,
                CBLAS_TRANSPOSE turn_right) {
  const bool turned = turn_left == CblasTrans;
  const auto depth = turned ? left.rows() : left.cols();
  Matrix result(turned ? left.cols() : left.rows(),
                turn_right == CblasTrans ? right.rows() : right.cols());
  if (depth == 0 || result.size() == 0) return result.setZero();
  cblas_dgemm(CblasColMajor, turn_left, turn_right, result.rows(), result.cols(), depth, 1,
              left.data(), left.outerStride(), right.data(), right.outerStride(), 0, result.data(),
              result.rows());
  return result;
}

Vector decompose(Matrix& matrix, char job) {
  const auto side = static_cast<int>(matrix.rows());
  Vector values(side);
  if (side > 0 &&
      LAPACKE_dsyevd(LAPACK_COL_MAJOR, job, 'L', side, matrix.data(), side, values.data()) != 0) {
    values.setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  return values.reverse();
}

}  // namespace

void stop_blas_threads() {
  openblas_set_num_threads(1);
  if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();
}

SerialBlas::SerialBlas() {
  BlasThreads& threads = blas_threads();
  const std::scoped_lock lock(threads.changing);
  if (threads.jobs++ > 0) return;
  // Any call to set them would start stopped threads again.
  threads.before = openblas_get_num_threads();
  if (threads.before != 1) openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  BlasThreads& threads = blas_threads();
  const std::scoped_lock lock(threads.changing);
  if (--threads.jobs == 0 && threads.before != 1) openblas_set_num_threads(threads.before);
}

Matrix product(const MatrixView& left, const MatrixView& right) {
  return multiply(left, CblasNoTrans, right, CblasNoTrans);
}
Matrix inner_products(const MatrixView& left, const MatrixView& right) {
  return multiply(left, CblasTrans, right, CblasNoTrans);
}
Matrix outer_products(const MatrixView& left, const MatrixView& right) {
  return multiply(left, CblasNoTrans, right, CblasTrans);
}

Matrix gram_matrix(const MatrixView& columns) {
  Matrix result(columns.cols(), columns.cols());
  if (columns.size() == 0) return result.setZero();
  cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, columns.cols(), columns.rows(), 1,
              columns.data(), columns.outerStride(), 0, result.data(), result.rows());
  result.triangularView<Eigen::StrictlyUpper>() = result.transpose();
  return result;
}

Eigen::MatrixXf rough_inner_products(const Eigen::Ref<const Eigen::MatrixXf>& left,
                                     const Eigen::Ref<const Eigen::MatrixXf>& right) {
  Eigen::MatrixXf result(left.cols(), right.cols());
  cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, result.rows(), result.cols(), left.rows(), 1,
              left.data(), left.outerStride(), right.data(), right.outerStride(), 0, result.data(),
              result.rows());
  return result;
}

void multiply_floats(const FloatRows& matrix, const float* vector, float* out) {
  cblas_sgemv(CblasRowMajor, CblasNoTrans, matrix.rows, matrix.length, 1, matrix.entries,
              matrix.length, vector, 1, 0, out, 1);
}

void add_transposed_product(const FloatRows& matrix, const float* vector, float* out) {
  cblas_sgemv(CblasRowMajor, CblasTrans, matrix.rows, matrix.length, 1, matrix.entries,
              matrix.length, vector, 1, 1, out, 1);
}

Eigen::MatrixXf lower_gram(const FloatRows& matrix) {
  Eigen::MatrixXf result = Eigen::MatrixXf::Zero(matrix.length, matrix.length);
  cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, matrix.length, matrix.rows, 1,
              matrix.entries, matrix.length, 1, result.data(), matrix.length);
  return result;
}

Eigenpairs eigenpairs(Matrix symmetric) {
  Vector values = decompose(symmetric, 'V');
  symmetric.rowwise().reverseInPlace();
  return {std::move(values), std::move(symmetric)};
}

Vector eigenvalues(Matrix symmetric) { return decompose(symmetric, 'N'); }

std::optional<Matrix> cholesky(Matrix symmetric) {
  if (symmetric.size() == 0) return symmetric;
  const auto side = static_cast<int>(symmetric.rows());
  if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', side, symmetric.data(), side) != 0 ||
      symmetric.diagonal().hasNaN())
    return {};
  symmetric.triangularView<Eigen::StrictlyUpper>().setZero();
  return symmetric;
}

void solve_by_cholesky(const Matrix& lower, Vector& vector) {
  for (const CBLAS_TRANSPOSE turn : {CblasNoTrans, CblasTrans}) {
    cblas_dtrsv(CblasColMajor, CblasLower, turn, CblasNonUnit, lower.rows(), lower.data(),
                lower.rows(), vector.data(), 1);
  }
}

void divide_by_transpose(Matrix& columns, const Matrix& lower) {
  if (columns.size() == 0) return;
  cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, columns.rows(),
              columns.cols(), 1, lower.data(), lower.rows(), columns.data(), columns.rows());
}

std::optional<double> least_relative_eigenvalue(Matrix symmetric, Matrix metric) {
  const auto side = static_cast<int>(symmetric.rows());
  Vector values(side);
  if (LAPACKE_dsygv(LAPACK_COL_MAJOR, 1, 'N', 'L', side, symmetric.data(), side, metric.data(),
                    side, values.data()) != 0) {
    return {};
  }
  return values[0];
}

}  // namespace planted
