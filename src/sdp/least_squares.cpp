#include "sdp/least_squares.hpp"

#include <Eigen/SparseCholesky>

namespace planted {
namespace {

using Columns = Eigen::SparseMatrix<double>;

constexpr Index most_dense_equalities = 12'000;

/// Adds the products that rows of several entries give. Those of one entry only touch the diagonal.
void add_couplings(const Sparse& rows, Triplets& entries, Index& count) {
  for (Index row = 0; row < rows.rows(); ++row) {
    if (rows.innerVector(row).nonZeros() < 2) continue;
    for (Sparse::InnerIterator entry(rows, row); entry; ++entry) {
      entries.emplace_back(count, entry.col(), entry.value());
    }
    ++count;
  }
}

Vector squared_lengths(const Sparse& rows) {
  Vector sums = Vector::Zero(rows.cols());
  for (Index at = 0; at < rows.nonZeros(); ++at) {
    sums[rows.innerIndexPtr()[at]] += rows.valuePtr()[at] * rows.valuePtr()[at];
  }
  return sums;
}

}  // namespace

struct LeastSquares::Factors {
  Eigen::SimplicialLDLT<Columns> coupled;
  Eigen::SimplicialLDLT<Columns> equalities;
  std::optional<Matrix> dense_equalities;  ///< In its place, where the factor would fill in.
  Columns responses;  ///< hessian^-1 equalities'.
};

LeastSquares::~LeastSquares() = default;

LeastSquares::LeastSquares(const Program& program, double norm_weight)
    : program_(program), adjoint_(program.cells.transpose()), factors_(std::make_unique<Factors>()) {
  // An entry of y in no cell would make the Hessian singular. Adding the squares of its equalities
  // mends that, and changes nothing where they hold.
  const Vector in_no_cell = (squared_lengths(program.cells).array() == 0).cast<double>();
  stiffness_ = ((program.equalities.cwiseAbs() * in_no_cell).array() > 0).cast<double>();
  Triplets entries;
  for (Index row = 0; row < stiffness_.size(); ++row) {
    for (Sparse::InnerIterator entry(program.equalities, row); entry && stiffness_[row] > 0; ++entry) {
      entries.emplace_back(row, entry.col(), entry.value());
    }
  }
  for (Index row = 0; row < program.norm.rows() && norm_weight > 0; ++row) {
    for (Sparse::InnerIterator entry(program.norm, row); entry; ++entry) {
      entries.emplace_back(stiffness_.size() + row, entry.col(), entry.value() * std::sqrt(norm_weight));
    }
  }
  factor_hessian(sparse_of(stiffness_.size() + program.norm.rows(), adjoint_.rows(), entries));
  factor_equalities();
}

void LeastSquares::factor_hessian(const Sparse& extra_rows) {
  const Vector diagonal = squared_lengths(program_.cells) + squared_lengths(extra_rows);
  inverse_diagonal_ = diagonal.cwiseInverse();
  Triplets entries;
  Index count = 0;
  add_couplings(program_.cells, entries, count);
  add_couplings(extra_rows, entries, count);
  std::vector<int> place(diagonal.size(), -1);
  for (auto& entry : entries) {
    if (place[entry.col()] < 0) {
      place[entry.col()] = static_cast<int>(coupled_.size());
      coupled_.push_back(entry.col());
    }
    entry = {entry.row(), place[entry.col()], entry.value()};
  }
  if (coupled_.empty()) return;
  const Columns rows = sparse_of(count, std::ssize(coupled_), entries);
  Columns hessian = rows.transpose() * rows;
  hessian.diagonal() = diagonal(coupled_) * (1 + 1e-14);
  factors_->coupled.compute(hessian);
  inverse_diagonal_(coupled_).setZero();
}

void LeastSquares::factor_equalities() {
  const Sparse& equalities = program_.equalities;
  Triplets entries;
  for (Index row = 0; row < equalities.rows(); ++row) {
    bool is_coupled = false;
    for (Sparse::InnerIterator entry(equalities, row); entry; ++entry) {
      const double inverse = inverse_diagonal_[entry.col()];
      if (inverse > 0) entries.emplace_back(entry.col(), row, entry.value() * inverse);
      is_coupled = is_coupled || inverse == 0;
    }
    if (!is_coupled) continue;
    const Vector whole = equalities.row(row).transpose();
    const Vector response = factors_->coupled.solve(Vector(whole(coupled_)));
    const double negligible = 1e-17 * response.lpNorm<Eigen::Infinity>();
    for (Index at = 0; at < response.size(); ++at) {
      if (std::abs(response[at]) > negligible) entries.emplace_back(coupled_[at], row, response[at]);
    }
  }
  factors_->responses = sparse_of(equalities.cols(), equalities.rows(), entries);
  // The shift lets equalities depend on one another.
  Columns identity(equalities.rows(), equalities.rows());
  identity.setIdentity();
  Columns system = equalities * factors_->responses + 1e-30 * identity;
  system.diagonal() *= 1 + 1e-11;
  const bool fills_in = system.nonZeros() > 20 * system.rows() && system.rows() <= most_dense_equalities && 100 * system.nonZeros() > system.size();
  if (fills_in) factors_->dense_equalities = cholesky(system);
  if (!factors_->dense_equalities) factors_->equalities.compute(system);
}

void LeastSquares::divide(Vector& vector) const {
  const Vector coupled = vector(coupled_);
  vector.array() *= inverse_diagonal_.array();
  if (!coupled_.empty()) vector(coupled_) = Vector(factors_->coupled.solve(coupled));
}

Vector LeastSquares::solve(Vector& pull, const Vector& right) const {
  divide(pull);
  Vector multipliers = program_.equalities * pull - right;
  if (factors_->dense_equalities) {
    solve_by_cholesky(*factors_->dense_equalities, multipliers);
  } else {
    multipliers = Vector(factors_->equalities.solve(multipliers));
  }
  pull -= factors_->responses * multipliers;
  return multipliers + stiffness_.cwiseProduct(right);
}

Dual LeastSquares::balance(const Vector& cost, Vector gram) const {
  const Vector none = Vector::Zero(program_.right.size());
  Dual dual{std::move(gram), none};
  Vector pull;
  Vector change;
  // The second pass removes what the shifts and the rounding left.
  for (int pass = 0; pass < 2; ++pass) {
    multiply(adjoint_, dual.gram, pull);
    pull = cost - pull - program_.equalities.transpose() * dual.multipliers;
    dual.multipliers += solve(pull, none);
    multiply(program_.cells, pull, change);
    dual.gram += change;
  }
  return dual;
}

}  // namespace planted
