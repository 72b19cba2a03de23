#include "planted/sparse_pca.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>

#include "pca/branching.hpp"
#include "planted/simulate_samples.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

using ::testing::HasSubstr;

constexpr double missing_cell = std::numeric_limits<double>::quiet_NaN();

Matrix normal_matrix(Index rows, Index columns, std::uint64_t seed) {
  return Matrix::Map(Array::gaussian({rows, columns}, seed).entries.data(), rows, columns);
}

Matrix centred_columns(const Matrix& samples) {
  return samples.rowwise() - samples.colwise().mean();
}

Matrix sample_covariance(const Matrix& samples) {
  const Matrix centred = centred_columns(samples);
  return centred.transpose() * centred / (samples.rows() - 1);
}

SparsePcaResult pca_of(const Matrix& table, const SparsePcaOptions& options) {
  return sparse_pca({table.data(), {table.rows(), table.cols()}, Layout::fortran}, options);
}

/// The largest eigenvalue of any block of the fixed variables and `count` more from `first` on.
double best_block(const Matrix& matrix, Index count, std::vector<Index> fixed = {},
                  Index first = 0) {
  if (count == 0) {
    return Eigen::SelfAdjointEigenSolver<Matrix>(matrix(fixed, fixed), Eigen::EigenvaluesOnly)
        .eigenvalues()
        .maxCoeff();
  }
  double best = 0;
  fixed.push_back(0);
  for (Index next = first; next + count <= matrix.rows(); ++next) {
    fixed.back() = next;
    best = std::max(best, best_block(matrix, count - 1, fixed, next + 1));
  }
  return best;
}

Vector as_dense(const Factor& factor, Index size) {
  Vector dense = Vector::Zero(size);
  for (std::size_t at = 0; at < factor.support.size(); ++at)
    dense[factor.support[at]] = factor.weights[at];
  return dense;
}

/// Noise, low rank, mixed units, clusters, ties and duplicates, and indefinite matrices in turn.
Matrix varied_covariance(Index size, std::uint64_t seed) {
  Matrix samples = normal_matrix(seed % 7 == 1 ? 4 : 2 * size, size, seed);
  if (seed % 7 == 2)
    samples *= normal_matrix(size, 1, seed + 1).array().exp().matrix().asDiagonal();
  for (Index column = 3; column < size; ++column) {
    if (seed % 7 == 3) samples.col(column) += 2 * samples.col(column % 3);
    if (seed % 7 == 4 && column % 2 == 0) samples.col(column) = -samples.col(column - 3);
  }
  Matrix matrix = sample_covariance(samples);
  if (seed % 7 == 5) matrix = (4 * matrix).array().round();
  if (seed % 7 == 6) matrix.diagonal() = (matrix.diagonal().array() - 1).max(0);
  return matrix;
}

TEST(SparsePca, OptimalIsNeverWrongAndTheBoundAlwaysHolds) {
  int proved = 0;
  int open = 0;
  for (std::uint64_t seed = 0; seed < 280; ++seed) {
    const Index size = 5 + static_cast<Index>(seed % 9);
    const Index k = 1 + (static_cast<Index>(seed / 9) % size);
    const Matrix matrix = varied_covariance(size, seed);
    const double best = best_block(matrix, k);
    for (const Index nodes : {0, 1, 3, 10000}) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", nodes " << nodes);
      const auto found =
          pca_of(matrix, {.k = {k}, .covariance = true, .nodes = nodes}).components[0];
      const Vector x = as_dense(found, size);
      ASSERT_EQ(std::ssize(found.support), k);
      EXPECT_NEAR(x.norm(), 1, 1e-12);
      EXPECT_NEAR(found.variance, x.dot(matrix * x), 1e-12 * best);
      EXPECT_GE(found.upper_bound, best);
      EXPECT_LE(found.nodes, nodes);
      EXPECT_TRUE(found.optimal || nodes < 10000);
      EXPECT_TRUE(!found.optimal || found.upper_bound <= found.variance * (1 + 1.001e-9));
      ++(found.optimal ? proved : open);
    }
  }
  EXPECT_GT(proved, 280);
  EXPECT_GT(open, 100);
}

bool tree_finds_excess(const CovarianceMatrix& matrix, Index k, const SupportNode& node,
                       double threshold) {
  Monitor monitor({});
  WorkMeter meter{.limit = std::numeric_limits<Index>::max(), .monitor = &monitor};
  const Branches branches = branch(matrix, k, node, threshold, meter);
  return branches.excess || std::ranges::any_of(branches.children, [&](const SupportNode& child) {
           return tree_finds_excess(matrix, k, child, threshold);
         });
}

/// The search nearly always finds the best, which would hide a bound that cuts too much. So this
/// asks the tree alone about thresholds just below the best, and just above.
void expect_exact_tree(const CovarianceMatrix& matrix, Index k, double best) {
  const SupportNode root({}, indices_below(matrix.size()));
  EXPECT_TRUE(tree_finds_excess(matrix, k, root, best * (1 - 1e-9)));
  EXPECT_FALSE(tree_finds_excess(matrix, k, root, best * (1 + 1e-9)));
}

TEST(SparsePca, TheTreeCutsOffNoBestBlock) {
  for (std::uint64_t seed = 0; seed < 420; ++seed) {
    SCOPED_TRACE(seed);
    const Index k = 2 + static_cast<Index>(seed % 5);
    const Matrix matrix = varied_covariance(std::max<Index>(13, 33 - (4 * k)), seed);
    expect_exact_tree({CovarianceMatrix::Form::whole, matrix}, k, best_block(matrix, k));
  }
}

TEST(SparsePca, TheTreeIsExactOnARootOnEveryInstructionSet) {
  on_every_instruction_set([] {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      SCOPED_TRACE(seed);
      const Index k = seed == 0 ? 2 : 3;
      const Matrix root = normal_matrix(6, seed == 0 ? 300 : 27, seed);
      const double best = best_block(root.transpose() * root, k);
      CovarianceMatrix matrix(CovarianceMatrix::Form::root, root);
      expect_exact_tree(matrix, k, best);
      Monitor monitor({});
      matrix.measure_ceilings(monitor);
      Matrix magnitudes = (root.transpose() * root).cwiseAbs();
      magnitudes.diagonal().setZero();
      const Vector excess = matrix.ceilings() - magnitudes.rowwise().maxCoeff();
      EXPECT_GE(excess.minCoeff(), 0);
      EXPECT_LE(excess.maxCoeff(), 1e-3);
      expect_exact_tree(matrix, k, best);
    }
  });
}

TEST(SparsePca, LaterComponentsAreBestForWhatTheEarlierScoresLeave) {
  const Matrix samples = normal_matrix(30, 3, 1) * normal_matrix(3, 9, 2) + normal_matrix(30, 9, 3);
  const auto result = pca_of(samples, {.k = {5, 3, 6}, .scores = true});
  const Matrix scores = Matrix::Map(result.scores.data(), 3, 30).transpose();
  Matrix left = centred_columns(samples);
  for (Index number = 0; number < 3; ++number) {
    const SparseComponent& found = result.components[number];
    const Vector x = as_dense(found, 9);
    EXPECT_TRUE(scores.col(number).isApprox(centred_columns(samples) * x));
    EXPECT_NEAR(found.raw_variance, scores.col(number).squaredNorm() / 29, 1e-10);
    EXPECT_NEAR(found.variance, best_block(sample_covariance(left), result.settings.k[number]),
                1e-8);
    const Vector fresh = left * x;
    EXPECT_NEAR(found.variance, fresh.squaredNorm() / 29, 1e-10);
    EXPECT_NEAR(found.variance_share, found.variance / sample_covariance(samples).trace(), 1e-12);
    left -= fresh * (fresh.transpose() * left) / fresh.squaredNorm();
  }
}

TEST(SparsePca, EveryShapeOfTableAgreesWithItsCovariance) {
  for (const auto& [rows, width] : {std::pair(5000, 12), {1300, 270}, {12, 2100}}) {
    Matrix samples = normal_matrix(rows, width, 4);
    samples.rightCols(4).colwise() += 9 * normal_matrix(rows, 1, 5).col(0);
    samples.middleCols(2, 3).colwise() += 6 * normal_matrix(rows, 1, 6).col(0);
    samples.array() += 1e4;
    const Matrix covariance = sample_covariance(samples);
    for (const bool scale : {false, true}) {
      const auto found = pca_of(samples, {.k = {4, 3}, .scale = scale}).components;
      const auto expected =
          pca_of(covariance, {.k = {4, 3}, .covariance = true, .scale = scale}).components;
      for (const int number : {0, 1}) {
        EXPECT_EQ(found[number].support, expected[number].support);
        EXPECT_NEAR(found[number].variance / expected[number].variance, 1, 1e-9);
        EXPECT_TRUE(found[number].optimal);
      }
    }
  }
}

TEST(SparsePca, KeepingEveryVariableOfAWideTableIsPlainPca) {
  const Matrix samples = normal_matrix(8, 2100, 7);
  const Matrix centred = centred_columns(samples);
  const auto found = pca_of(samples, {.k = {all_indices}}).components[0];
  EXPECT_NEAR(found.variance, best_block(centred * centred.transpose() / 7, 8), 1e-8);
  EXPECT_TRUE(found.optimal);
}

TEST(SparsePca, MissingCellsTakeTheMeanAndConstantColumnsCountForNothing) {
  Matrix filled = normal_matrix(20, 6, 8);
  filled(19, 0) = filled.col(0).head(19).mean();
  filled.col(1).setConstant(0.1);
  filled.col(2).setZero();
  Matrix holed = filled;
  holed(19, 0) = missing_cell;
  holed.col(2).setConstant(missing_cell);
  const auto result = pca_of(holed, {.k = {4}, .scale = true, .scores = true});
  const auto expected = pca_of(filled, {.k = {4}, .scale = true, .scores = true});
  EXPECT_EQ(result.missing, 21);
  EXPECT_EQ(result.constant, 2);
  EXPECT_EQ(result.total_variance, 4);
  EXPECT_EQ(result.components[0].support, (std::vector<Index>{0, 3, 4, 5}));
  EXPECT_THAT(result.scores, ::testing::Pointwise(::testing::DoubleNear(1e-12), expected.scores));
  EXPECT_NEAR(Vector::Map(result.scores.data(), 20).squaredNorm() / 19,
              result.components[0].variance, 1e-12);
}

TEST(SparsePca, TiesAndExhaustedVarianceAreProvedAtOnce) {
  const Matrix ones = Matrix::Ones(300, 300);
  const std::vector<std::tuple<Matrix, double, double>> cases{
      {Matrix::Identity(300, 300), 1, 1}, {ones, 20, 0}, {0 * ones, 0, 0}};
  for (const auto& [matrix, first, second] : cases) {
    const auto found = pca_of(matrix, {.k = {20, 20}, .covariance = true, .nodes = 20}).components;
    EXPECT_NEAR(found[0].variance, first, 1e-10);
    EXPECT_NEAR(found[1].variance, second, 1e-10);
    EXPECT_TRUE(found[0].optimal && found[1].optimal);
    EXPECT_LE(found[1].gap, 1e-9);
  }
}

TEST(SparsePca, NothingIsCalledOptimalWhereRoundingCouldHideBetter) {
  Matrix samples = normal_matrix(25, 12, 12);
  samples.col(0) *= 1e8;
  const auto found = pca_of(samples, {.k = {1, 4}}).components;
  EXPECT_TRUE(found[0].optimal);
  EXPECT_FALSE(found[1].optimal);
  EXPECT_GT(found[1].variance, 1);
}

TEST(SparsePca, ALargeMatrixIsBoundedByItsTopEigenvalue) {
  const Matrix samples = normal_matrix(10, 1100, 13);
  const Matrix centred = centred_columns(samples);
  const double top = best_block(centred * centred.transpose() / 9, 10);
  EXPECT_NEAR(pca_of(samples, {.k = {1090}, .nodes = 0}).components[0].upper_bound / top, 1, 1e-5);
}

TEST(SparsePca, UnitsChangeOnlyTheVariance) {
  const Matrix samples = normal_matrix(25, 12, 9);
  const auto plain = pca_of(samples, {.k = {4}}).components[0];
  for (const double unit : {1e-140, 1e-30, 1e30}) {
    for (const auto& result :
         {pca_of(unit * samples, {.k = {4}}),
          pca_of(unit * unit * sample_covariance(samples), {.k = {4}, .covariance = true})}) {
      EXPECT_EQ(result.components[0].support, plain.support);
      EXPECT_NEAR(result.components[0].variance / unit / unit, plain.variance, 1e-12);
      EXPECT_TRUE(result.components[0].optimal);
    }
  }
}

TEST(SparsePca, ABudgetThatRunsOutGivesTheSameGapOnAnyThreads) {
  const Matrix samples = normal_matrix(100, 150, 10);
  const auto run = [&](Index nodes, int threads) {
    return pca_of(samples, {.k = {12}, .nodes = nodes, .control = {.threads = threads}})
        .components[0];
  };
  const SparseComponent alone = run(1500, 1);
  const SparseComponent shared = run(1500, 4);
  EXPECT_FALSE(alone.optimal);
  EXPECT_LT(alone.gap, run(0, 0).gap);
  EXPECT_EQ(static_cast<const Factor&>(alone), shared);
  EXPECT_EQ(alone.upper_bound, shared.upper_bound);
  EXPECT_EQ(alone.nodes, shared.nodes);
}

TEST(SparsePca, CancellingKeepsTheBestSoFar) {
  SparsePcaOptions options{.k = {30, 30}, .nodes = 1'000'000'000};
  options.control.on_progress = [](const Progress& progress) {
    return progress.stage != "branch and bound";
  };
  const auto result = pca_of(normal_matrix(100, 300, 11), options);
  EXPECT_EQ(result.status, Status::cancelled);
  ASSERT_EQ(result.components.size(), 1);
  EXPECT_FALSE(result.components[0].optimal);
  EXPECT_GT(result.components[0].upper_bound, result.components[0].variance);
}

TEST(SparsePca, BadInputIsNamed) {
  const auto message = [](const Matrix& table, const SparsePcaOptions& options) {
    return rejection([&] { (void)pca_of(table, options); });
  };
  const SparsePcaOptions given{.k = {2}, .covariance = true};
  Matrix matrix = Matrix::Identity(3, 3);
  EXPECT_THAT(message(matrix, {.k = {4}}), HasSubstr("k is 4"));
  EXPECT_THAT(message(matrix, {.k = {2, 1}, .components = 3}), HasSubstr("one per component"));
  EXPECT_THAT(message(matrix, {.k = {2}, .covariance = true, .scores = true}), HasSubstr("scores"));
  EXPECT_THAT(message(matrix.topRows(1), {.k = {2}}), HasSubstr("two samples"));
  EXPECT_THAT(message(matrix.topRows(2), given), HasSubstr("square"));
  EXPECT_THAT(message(-matrix, given), HasSubstr("variance of variable 0"));
  matrix(0, 2) = 1e-7;
  EXPECT_TRUE(pca_of(matrix, given).components[0].optimal);
  matrix(0, 2) = 0.01;
  EXPECT_THAT(message(matrix, given), HasSubstr("symmetric"));
  matrix(0, 2) = std::numeric_limits<double>::infinity();
  EXPECT_THAT(message(matrix, {.k = {2}}), HasSubstr("row 0, column 2"));
}

TEST(SimulateSamples, HaveTheSpikedCovariance) {
  SimulateSamplesOptions options{.n = 40000, .d = 8, .k = 3, .strengths = {3, 1}, .flatness = 2};
  const SimulatedSamples simulated = simulate_samples(options);
  const Array samples = Array::copy_of(simulated.samples.view);
  Matrix expected = Matrix::Identity(8, 8);
  for (const auto& [strength, modes] : simulated.truth.components)
    expected += strength * as_dense(modes[0], 8) * as_dense(modes[0], 8).transpose();
  const Matrix columns = Matrix::Map(samples.entries.data(), 8, 40000);
  EXPECT_NEAR(expected.trace(), 12, 1e-12);
  EXPECT_LT((columns * columns.transpose() / 40000 - expected).cwiseAbs().maxCoeff(), 0.08);
  options.control.threads = 1;
  EXPECT_EQ(Array::copy_of(simulate_samples(options).samples.view).entries, samples.entries);
}

TEST(SimulateSamples, SpikesAreRecoveredFromAWideTable) {
  const SimulatedSamples simulated =
      simulate_samples({.n = 80, .d = 5000, .k = 6, .strengths = {16, 9}, .seed = 1});
  const auto result = sparse_pca(simulated.samples.view, {.k = {6}, .components = 2});
  EXPECT_TRUE(score(result, simulated.truth).exact);
  EXPECT_TRUE(result.components[0].optimal && result.components[1].optimal);
}

}  // namespace
}  // namespace planted::testing
