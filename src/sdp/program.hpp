#pragma once

#include <Eigen/SparseCore>

#include "sdp/packed.hpp"

namespace planted {

using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Triplets = std::vector<Eigen::Triplet<double>>;

/// Minimise cost . y, or |norm y| if that has rows, subject to equalities y = right, and to cells y
/// being positive semidefinite. Only y = 0 is in the kernel of both cells and equalities.
struct Program {
  Blocks blocks;
  Sparse cells;
  Sparse equalities;
  Vector right;
  Vector cost;
  Sparse norm = {};

  [[nodiscard]] bool minimises_norm() const { return norm.rows() > 0; }
};

/// Balances a linear cost: cost = cells' gram + equalities' multipliers. If the Gram matrix is
/// positive semidefinite, right . multipliers is a lower bound.
struct Dual {
  Vector gram;
  Vector multipliers;
};

Sparse sparse_of(Index rows, Index columns, const Triplets& entries);

/// out = matrix vector, on every thread.
void multiply(const Sparse& matrix, const Vector& vector, Vector& out);

}  // namespace planted
