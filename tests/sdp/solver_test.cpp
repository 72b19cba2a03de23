#include "sdp/solver.hpp"

#include <gtest/gtest.h>

#include <Eigen/Eigenvalues>

#include "core/parallel.hpp"
#include "sdp/kmeans_relaxation.hpp"
#include "sdp/sparse_newton.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

Matrix gaussian_matrix(Index rows, Index columns, std::uint64_t seed) {
  return Eigen::Map<const Matrix>(Array::gaussian({rows, columns}, seed).entries.data(), rows,
                                  columns);
}

Matrix gaussian_symmetric(Index side, std::uint64_t seed) {
  const Matrix matrix = gaussian_matrix(side, side, seed);
  return matrix + matrix.transpose();
}

/// By Eigen's own solver and bisection, which the library does not use.
Matrix reference_projection(const Matrix& matrix, double trace) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  const auto above = [&](double level) {
    return (solver.eigenvalues().array() - level).max(0).matrix().eval();
  };
  double low = -1e3;
  double high = 1e3;
  while (high - low > 1e-12)
    (above((low + high) / 2).sum() > trace ? low : high) = (low + high) / 2;
  return solver.eigenvectors() * above(low).asDiagonal() * solver.eigenvectors().transpose();
}

/// Minimises <cost, Y> over block-diagonal Y of trace 1, whose value is the least eigenvalue.
Program least_eigenvalue_program(const std::vector<Matrix>& costs) {
  Program program;
  for (const Matrix& cost : costs) program.blocks.add(cost.rows());
  const Index size = program.blocks.size();
  program.cost.resize(size);
  for (Index block = 0; block < std::ssize(costs); ++block)
    program.blocks.part(program.cost, block) = pack(costs[block]);
  program.cells.resize(size, size);
  program.cells.setIdentity();
  program.equalities = program.blocks.identity().transpose().sparseView();
  program.right = Vector::Ones(1);
  return program;
}

TEST(Packed, ProductsMatchDenseOnesOnEveryInstructionSet) {
  on_every_instruction_set([] {
    for (const Index side : {1, 3, 4, 37, 130}) {
      const Matrix matrix = gaussian_symmetric(side, 1);
      const Matrix columns = gaussian_matrix(side, 7, 2);
      EXPECT_LT((packed_product(pack(matrix), columns) - matrix * columns).norm(), 1e-11);
      Vector outer(packed_size(side));
      pack_outer(columns, outer);
      EXPECT_LT((unpack(outer, side) - columns * columns.transpose()).norm(), 1e-11);
    }
  });
}

TEST(Anderson, SolvesALinearIterationInAsManyStepsAsItHasRates) {
  on_every_instruction_set([] {
    constexpr Index size = 9001;
    const Vector rates = Vector::NullaryExpr(
        size, [](Index at) { return 0.002 * static_cast<double>(1 + (at % 3)); });
    Vector state = Vector::Zero(size);
    Anderson anderson(size);
    for (int step = 0; step < 25; ++step) {
      const Vector residual = rates.array() * (1 - state.array());
      anderson.advance(state, residual, residual.norm());
    }
    // Plain steps would have come a seventh of the way at most.
    EXPECT_LT((state.array() - 1).abs().maxCoeff(), 1e-4);
  });
}

TEST(PsdCone, FollowsAMovingMatrixOfLowRank) {
  constexpr Index side = 150;
  constexpr double trace = 3;
  Blocks blocks;
  blocks.add(side);
  PsdCone cone(blocks, trace);
  const Matrix goal = gaussian_symmetric(side, 1);
  const Matrix offset = gaussian_symmetric(side, 2);
  Vector projected(blocks.size());
  for (int step = 0; step < 1000; ++step)
    cone.project(pack(goal + std::pow(0.9, step) * offset), projected, false);
  EXPECT_LT((unpack(projected, side) - reference_projection(goal, trace)).norm(), 1e-8);
  cone.project(pack(offset), projected, true);
  EXPECT_LT((unpack(projected, side) - reference_projection(offset, trace)).norm(), 1e-8);
}

TEST(Solver, EveryMethodFindsALeastEigenvalue) {
  struct Case {
    Index blocks;
    Index side;
    bool by_splitting;
  };
  // In turn: CSDP, the sparse Newton method, and splitting.
  for (const auto [count, side, by_splitting] :
       {Case{2, 5, false}, Case{150, 4, false}, Case{1, 120, true}}) {
    std::vector<Matrix> costs;
    double least = 0;
    for (Index block = 0; block < count; ++block) {
      least = std::min(least, costs.emplace_back(gaussian_symmetric(side, block))
                                  .selfadjointView<Eigen::Lower>()
                                  .eigenvalues()[0]);
    }
    const Program program = least_eigenvalue_program(costs);
    Monitor monitor({});
    Effort effort;
    const Solution solution = Solver(program, monitor, effort).solve({.tolerance = 1e-8});
    EXPECT_EQ(solution.ending, SolverEnding::solved);
    EXPECT_EQ(effort.interior_point_steps == 0, by_splitting);
    EXPECT_NEAR(solution.value, least, 1e-6);
    EXPECT_NEAR(solution.dual.multipliers[0] + program.blocks.least_eigenvalue(solution.dual.gram),
                least, 1e-6);
  }
}

double best_two_means(const Matrix& points) {
  double best = INFINITY;
  for (unsigned split = 1; split < 1U << (points.rows() - 1); ++split) {
    double loss = 0;
    for (const unsigned part : {split, ~split}) {
      std::vector<Index> members;
      for (Index row = 0; row < points.rows(); ++row) {
        if (((part >> row) & 1U) != 0) members.push_back(row);
      }
      const Matrix cluster = points(members, Eigen::all);
      loss += (cluster.rowwise() - cluster.colwise().mean()).squaredNorm();
    }
    best = std::min(best, loss);
  }
  return best;
}

TEST(KmeansRelaxation, BoundsEveryPartitionAndIsTightOnSeparatedClusters) {
  for (const double separation : {0.0, 8.0}) {
    Matrix points = gaussian_matrix(12, 2, 5);
    points.col(0).head(5).array() += separation;
    Monitor monitor({});
    const KmeansRelaxation found = relax_kmeans(points, 2, 1e-7, monitor);
    const double best = best_two_means(points);
    EXPECT_EQ(found.ending, SolverEnding::solved);
    EXPECT_LE(found.bound, best * (1 + 1e-12));
    EXPECT_GE(found.bound, best * (separation > 0 ? 1 - 1e-6 : 0.8));
    EXPECT_LT((found.membership.rowwise().sum().array() - 1).abs().maxCoeff(), 1e-9);
  }
}

}  // namespace
}  // namespace planted::testing
