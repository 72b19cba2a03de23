#include "sdp/least_squares.hpp"

#include <Eigen/SparseCholesky>
#include <optional>

namespace planted {
namespace {

using Columns = Eigen::SparseMatrix<double>;

constexpr double damping_size = 1e-5;
constexpr double equality_softness = 1e-10;

/// A sum of squared rows. Those of one entry only touch the diagonal.
struct SquaredRows {
  Vector diagonal;
  Triplets couplings = {};
  Index coupling_count = 0;

  void add(const Sparse& rows, double weight) {
    for (Index row = 0; row < rows.rows() && weight > 0; ++row) {
      const bool couples = rows.innerVector(row).nonZeros() > 1;
      for (Sparse::InnerIterator entry(rows, row); entry; ++entry) {
        if (couples)
          couplings.emplace_back(coupling_count, entry.col(), entry.value() * std::sqrt(weight));
        if (!couples) diagonal[entry.col()] += weight * entry.value() * entry.value();
      }
      coupling_count += couples ? 1 : 0;
    }
  }
};

Columns diagonal_matrix(const Vector& diagonal) { return Columns(diagonal.asDiagonal()); }

}  // namespace

/// Of a positive definite matrix: by LAPACK if it would fill in.
class LeastSquares::Factor {
 public:
  explicit Factor(const Columns& matrix) {
    constexpr Index most_dense_side = 15'000;
    const bool fills_in =
        matrix.nonZeros() > 20 * matrix.rows() && 100 * matrix.nonZeros() > matrix.size();
    if (fills_in && matrix.rows() <= most_dense_side) dense_ = cholesky(matrix);
    if (!dense_) sparse_.compute(matrix);
  }

  [[nodiscard]] Vector solve(Vector vector) const {
    if (!dense_) return sparse_.solve(vector);
    solve_by_cholesky(*dense_, vector);
    return vector;
  }

 private:
  std::optional<Matrix> dense_;
  Eigen::SimplicialLDLT<Columns> sparse_;
};

LeastSquares::~LeastSquares() = default;

LeastSquares::LeastSquares(const Program& program, double norm_weight)
    : program_(program), adjoint_(program.cells.transpose()), ties_(program.equalities) {
  SquaredRows squares{Vector::Zero(adjoint_.rows())};
  squares.add(program.cells, 1);
  squares.add(program.norm, norm_weight);
  damping_ = ((squares.diagonal.array() == 0).cast<double>() * damping_size).matrix().sparseView();
  squares.diagonal += damping_;
  inverse_diagonal_ = squares.diagonal.cwiseInverse();

  const Sparse couplings = sparse_of(squares.coupling_count, adjoint_.rows(), squares.couplings);
  const Vector shares = couplings.cwiseAbs().transpose() * Vector::Ones(couplings.rows());
  if (couplings.rows() < (shares.array() > 0).count()) {
    ties_.conservativeResize(ties_.rows() + couplings.rows(), ties_.cols());
    ties_.bottomRows(couplings.rows()) = couplings;
  } else if (couplings.rows() > 0) {
    for (int column = 0; column < shares.size(); ++column) {
      if (shares[column] > 0) coupled_.push_back(column);
    }
    factor_coupled(couplings, squares.diagonal);
  }
  factor_ties();
}

void LeastSquares::factor_coupled(const Sparse& couplings, const Vector& diagonal) {
  Triplets picks;
  for (const int column : coupled_) picks.emplace_back(column, picks.size(), 1);
  const Columns rows = couplings * sparse_of(couplings.cols(), std::ssize(coupled_), picks);
  coupled_factor_ = std::make_unique<Factor>(Columns(rows.transpose() * rows) +
                                             diagonal_matrix(diagonal(coupled_)));
  inverse_diagonal_(coupled_).setZero();
}

void LeastSquares::factor_ties() {
  Triplets entries;
  for (Index row = 0; row < ties_.rows(); ++row) {
    bool is_coupled = false;
    for (Sparse::InnerIterator entry(ties_, row); entry; ++entry) {
      const double inverse = inverse_diagonal_[entry.col()];
      if (inverse > 0) entries.emplace_back(entry.col(), row, entry.value() * inverse);
      is_coupled = is_coupled || inverse == 0;
    }
    if (!is_coupled) continue;
    const Vector whole = ties_.row(row).transpose();
    const Vector response = coupled_factor_->solve(whole(coupled_));
    const double negligible = 1e-17 * response.lpNorm<Eigen::Infinity>();
    for (Index at = 0; at < response.size(); ++at) {
      if (std::abs(response[at]) > negligible)
        entries.emplace_back(coupled_[at], row, response[at]);
    }
  }
  responses_ = sparse_of(ties_.cols(), ties_.rows(), entries);
  const Columns system = ties_ * responses_;
  const auto own = Vector(system.diagonal()).head(program_.right.size()).array().eval();
  Vector softness = Vector::Ones(ties_.rows());
  softness.head(own.size()) = softness_ = (equality_softness * own.min(1)) + (1e-15 * own) + 1e-30;
  tie_factor_ = std::make_unique<Factor>(system + diagonal_matrix(softness));
}

void LeastSquares::divide(Vector& vector) const {
  const Vector coupled = vector(coupled_);
  vector.array() *= inverse_diagonal_.array();
  if (!coupled_.empty()) vector(coupled_) = coupled_factor_->solve(coupled);
}

Vector LeastSquares::solve(Vector& pull, const Vector& right) const {
  divide(pull);
  Vector strain = ties_ * pull;
  strain.head(right.size()) -= right;
  const Vector forces = tie_factor_->solve(std::move(strain));
  pull -= responses_ * forces;
  return forces.head(right.size());
}

Dual LeastSquares::balance(const Vector& cost, Vector gram) const {
  constexpr int most_passes = 12;
  const Vector none = Vector::Zero(program_.right.size());
  Dual dual{std::move(gram), none};
  Vector pull;
  Vector change;
  // Later passes remove what the damping and the rounding left.
  double last_size = std::numeric_limits<double>::infinity();
  for (int pass = 0; pass < most_passes; ++pass) {
    multiply(adjoint_, dual.gram, pull);
    pull = cost - pull - program_.equalities.transpose() * dual.multipliers;
    if (!(pull.norm() < last_size / 2)) break;
    last_size = pull.norm();
    dual.multipliers += solve(pull, none);
    multiply(program_.cells, pull, change);
    dual.gram += change;
  }
  return dual;
}

}  // namespace planted
