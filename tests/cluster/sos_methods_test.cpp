#include "cluster/sos_methods.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "cluster/capped_column.hpp"
#include "cluster/literal_program.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "planted/cluster.hpp"
#include "planted/error.hpp"

namespace planted {
namespace {

Matrix sos_noise(Index rows, Index columns, std::uint64_t seed) {
  Eigen::MatrixXf noise(rows, columns);
  fill_normal({seed, Purpose::points}, 0, {noise.data(), static_cast<std::size_t>(noise.size())});
  return noise.cast<double>();
}

/// Unit noise about up to three centres at equal distances. The pilot is the truth.
SosTask sos_triangle(const std::vector<int>& sizes, double distance, int moment,
                     Index dimension = 2) {
  SosTask task{
      .points = {}, .pilot = {}, .k = static_cast<int>(sizes.size()), .moment = moment, .seed = 1};
  for (int label = 0; label < task.k; ++label)
    task.pilot.insert(task.pilot.end(), sizes[label], label);
  task.points = sos_noise(std::ssize(task.pilot), dimension, 1);
  for (Index row = 0; const int label : task.pilot) {
    task.points(row, 0) += distance * (label == 2 ? 0.5 : label);
    if (label == 2) task.points(row, 1) += distance * std::sqrt(0.75);
    ++row;
  }
  return task;
}

void add_sos_outliers(SosTask& task, const Matrix& outliers) {
  task.points.conservativeResize(task.points.rows() + outliers.rows(), Eigen::NoChange);
  task.points.bottomRows(outliers.rows()) = outliers;
  task.pilot.resize(task.points.rows(), -1);
}

SosRounding rounded_by(decltype(round_pairwise) method, const SosTask& task, int threads = 1) {
  const SerialBlas serial;
  Monitor monitor({});
  SosRounding rounding;
  with_threads(threads, [&] { rounding = method(task, monitor); });
  EXPECT_TRUE(rounding.converged);
  return rounding;
}

/// Under the best numbering of the clusters. Outliers must be called so.
Index sos_mistakes(const SosRounding& rounding, const SosTask& truth) {
  std::vector<int> names(truth.k);
  std::iota(names.begin(), names.end(), 0);
  Index least = std::ssize(rounding.rows);
  do {
    Index wrong = 0;
    for (Index at = 0; const int label : rounding.labels)
      wrong += (label < 0 ? -1 : names[label]) == truth.pilot[rounding.rows[at++]] ? 0 : 1;
    least = std::min(least, wrong);
  } while (std::ranges::next_permutation(names).found);
  return least;
}

double sos_straddling(const SosRounding& rounding, const SosTask& truth) {
  const Eigen::ArrayXi labels =
      Eigen::ArrayXi::Map(truth.pilot.data(), truth.points.rows())(rounding.rows);
  double mass = 0;
  for (Index at = 0; at < labels.size(); ++at)
    mass += (labels != labels[at]).select(rounding.comembership.col(at), 0).sum();
  return mass / rounding.comembership.sum();
}

void expect_pseudoexpectation(const SosRounding& rounding) {
  const Matrix& pairs = rounding.comembership;
  EXPECT_NEAR(pairs.trace(), rounding.size, 0.02 * rounding.size);
  EXPECT_LT((pairs.rowwise().sum() / rounding.size - pairs.diagonal()).norm(),
            0.02 * pairs.diagonal().norm());
  EXPECT_GT(eigenvalues(pairs).minCoeff(), -0.01 * pairs.norm());
  EXPECT_GT(pairs.minCoeff(), -0.02);
}

// A point is the projection on a cone if what is left is orthogonal to it, and obtuse to every ray.
TEST(CappedColumn, MeetsTheConditionsOfAProjection) {
  CappedColumn projector;
  for (int trial = 0; trial < 400; ++trial) {
    const int whole = 1 + (trial % 8);
    const double size = whole + 0.99;
    Vector given = sos_noise(9, 1, trial).array() + ((trial % 5) - 2);
    if (trial % 3 == 0) given = given.array().round();
    Vector found = given;
    projector.project(found, 0, size);
    EXPECT_GE(found.minCoeff(), 0);
    EXPECT_LE(found.maxCoeff(), found[0]);
    EXPECT_NEAR(found.sum(), size * found[0], 1e-9);
    Vector left = given - found;
    EXPECT_NEAR(left.dot(found), 0, 1e-9);
    std::sort(left.begin() + 1, left.end(), std::greater());
    EXPECT_LT(left.head(whole).sum() + (0.99 * left[whole]), 1e-9);
  }
}

TEST(PairwiseProgram, MeetsItsConstraintsAtEveryMoment) {
  for (const int moment : {2, 4, 6, 8}) {
    const SosTask task = sos_triangle({30, 30}, 7, moment, 1);
    const SosRounding rounding = rounded_by(round_pairwise, task);
    expect_pseudoexpectation(rounding);
    EXPECT_EQ(sos_mistakes(rounding, task), 0);
    const auto line = task.points.col(0).array();
    const double variance = ((line.head(30) - line.head(30).mean()).square().sum() +
                             (line.tail(30) - line.tail(30).mean()).square().sum()) /
                            58;
    double mean = 0;
    for (Index row = 0; row < 60; ++row)
      mean += (rounding.comembership.col(row).array() * (line - line[row]).pow(moment)).sum() / 900;
    double gaussian = 1;
    for (int odd = 1; odd < moment; odd += 2) gaussian *= 2 * variance * odd;
    EXPECT_NEAR(mean / gaussian, rounding.bound, 0.1 * rounding.bound) << moment;
  }
}

TEST(PairwiseProgram, StraddlesLessAtTheFourthMomentThanAtTheSecond) {
  SosTask task = sos_triangle({30, 30, 30}, 6, 2);
  const double second = sos_straddling(rounded_by(round_pairwise, task), task);
  task.moment = 4;
  EXPECT_LT(sos_straddling(rounded_by(round_pairwise, task), task), second);
  EXPECT_LT(second, 0.12);
}

TEST(PairwiseProgram, CorrectsThePilot) {
  const SosTask truth = sos_triangle({30, 30, 30}, 8, 4);
  SosTask task = truth;
  std::swap(task.pilot[0], task.pilot[40]);
  std::swap(task.pilot[1], task.pilot[80]);
  EXPECT_EQ(sos_mistakes(rounded_by(round_pairwise, task), truth), 0);
}

TEST(PairwiseProgram, IgnoresShiftAndScale) {
  for (const double scale : {1e-6, 1e6}) {
    SosTask task = sos_triangle({20, 20, 20}, 8, 8, 5);
    task.points = (task.points * scale).array() + 1e6;
    EXPECT_EQ(sos_mistakes(rounded_by(round_pairwise, task), task), 0);
  }
}

TEST(PairwiseProgram, FindsOutliers) {
  const Matrix noise = sos_noise(8, 3, 2);
  Matrix hidden = Matrix::Zero(8, 3);
  hidden.col(2).setConstant(15);
  for (const Matrix& outliers :
       std::vector<Matrix>{noise * 40, noise * 1e200, noise.array() / 10 - 9, hidden}) {
    SosTask task = sos_triangle({24, 24, 24}, 8, 4, 3);
    add_sos_outliers(task, outliers);
    const SosRounding rounding = rounded_by(round_pairwise, task);
    EXPECT_EQ(rounding.rows.size(), 80);
    EXPECT_EQ(sos_mistakes(rounding, task), 0);
  }
}

TEST(PairwiseProgram, TakesUnequalSizesAndDegenerateData) {
  SosTask duplicates = sos_triangle({10, 10}, 100, 4);
  duplicates.points = (duplicates.points / 100).array().round();
  SosTask identical = sos_triangle({5}, 0, 4);
  identical.points.setOnes();
  for (const SosTask& task :
       {sos_triangle({70, 15, 7}, 8, 4), sos_triangle({30}, 0, 4), sos_triangle({1}, 0, 2),
        sos_triangle({1, 1}, 50, 2), sos_triangle({15, 15}, 1e5, 8),
        sos_triangle({12, 12}, 30, 4, 40), duplicates, identical})
    EXPECT_EQ(sos_mistakes(rounded_by(round_pairwise, task), task), 0) << task.points.rows();
}

TEST(PairwiseProgram, IsTheSameOnAnyNumberOfThreads) {
  const SosTask task = sos_triangle({35, 35, 35}, 5, 4);
  EXPECT_EQ(rounded_by(round_pairwise, task, 1).comembership,
            rounded_by(round_pairwise, task, 3).comembership);
}

TEST(StatisticalPairwiseProgram, KeepsASmallClusterWholeInItsSample) {
  const SosTask task = sos_triangle({8000, 3000, 130}, 9, 4, 6);
  const SosRounding rounding = rounded_by(round_pairwise, task, 2);
  EXPECT_THAT(rounding.rows.size(), ::testing::AllOf(::testing::Ge(590), ::testing::Le(600)));
  EXPECT_TRUE(std::ranges::is_sorted(rounding.rows));
  EXPECT_NEAR(rounding.size, 130, 1);
  EXPECT_LE(sos_mistakes(rounding, task), 1);
}

TEST(SosMethods, SayWhenTheyWereStopped) {
  for (const auto method : {round_pairwise, round_literal}) {
    Monitor monitor({.time_limit = 1e-12});
    EXPECT_FALSE(method(sos_triangle({5, 5}, 6, 2), monitor).converged);
  }
}

TEST(SosMethods, RefuseWhatTheyCannotSolve) {
  Monitor monitor({});
  const std::vector<double> cells{0, 1, 5, 6};
  const TensorView points{cells.data(), {4, 1}};
  EXPECT_THROW((void)cluster(points, {.method = ClusterMethod::sos, .moment = 3}), InputError);
  EXPECT_THROW((void)cluster(points, {.method = ClusterMethod::sos_literal, .moment = 6}),
               InputError);
  EXPECT_THAT([] { check_literal_size(100, 2); },
              ::testing::ThrowsMessage<InputError>(::testing::AllOf(
                  ::testing::HasSubstr("4950"), ::testing::HasSubstr("--method sos"))));
  EXPECT_THROW(round_literal(sos_triangle({7, 7}, 6, 4), monitor), InputError);
}

// The unknowns are the subsets by size, and then in dictionary order.
TEST(LiteralProgram, HoldsEverySetWithItsTrueMisfit) {
  const Matrix points = sos_noise(7, 2, 3);
  const Matrix squares = Matrix::NullaryExpr(7, 7, [&](Index row, Index column) {
    return (points.row(row) - points.row(column)).squaredNorm();
  });
  const Program program = TensorMisfit(squares, 2, 5, 2).program(1);
  std::vector<std::vector<Index>> subsets{{}};
  for (std::size_t at = 0; subsets[at].size() < 4; ++at) {
    const std::vector<Index> smaller = subsets[at];
    for (Index point = smaller.empty() ? 0 : smaller.back() + 1; point < 7; ++point)
      subsets.emplace_back(smaller).push_back(point);
  }
  const std::vector<Index> set{0, 2, 3, 5, 6};
  const Matrix centred =
      points(set, Eigen::all).rowwise() - points(set, Eigen::all).colwise().mean();
  Vector y(subsets.size() + 1);
  for (Index at = 0; const auto& subset : subsets)
    y[at++] = std::ranges::includes(set, subset) ? 1 : 0;
  y[y.size() - 1] =
      1 - (inner_products(centred, centred) / 5 - Matrix::Identity(2, 2)).squaredNorm();
  EXPECT_LT((program.equalities * y - program.right).norm(), 1e-9);
}

TEST(LiteralProgram, TakesOddSizesOutliersAndDegenerateData) {
  SosTask outlier = sos_triangle({4, 4}, 8, 2);
  add_sos_outliers(outlier, Matrix::Constant(1, 2, 1e9));
  SosTask duplicates = sos_triangle({3, 3}, 100, 4);
  duplicates.points = (duplicates.points / 100).array().round();
  for (const SosTask& task :
       {sos_triangle({4, 5}, 8, 2), sos_triangle({3, 3, 3}, 1e4, 4), sos_triangle({6}, 0, 2),
        sos_triangle({1, 1}, 9, 4), outlier, duplicates}) {
    const SosRounding rounding = rounded_by(round_literal, task);
    expect_pseudoexpectation(rounding);
    EXPECT_EQ(sos_mistakes(rounding, task), 0) << task.points.rows();
  }
}

TEST(StatisticalLiteralProgram, RoundsExactlyWithoutAPilot) {
  for (const SosTask& truth : {sos_triangle({8, 8}, 6, 2), sos_triangle({5, 5}, 6, 4)}) {
    SosTask task = truth;
    std::ranges::fill(task.pilot, 0);
    task.points = (task.points * 1e-4).array() + 1e6;
    const SosRounding rounding = rounded_by(round_literal, task);
    expect_pseudoexpectation(rounding);
    EXPECT_EQ(sos_mistakes(rounding, truth), 0);
    EXPECT_LT(sos_straddling(rounding, truth), 0.2);
  }
}

}  // namespace
}  // namespace planted
