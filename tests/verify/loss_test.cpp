#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "cluster/loss_program.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

double loss_about_means(const Matrix& points, std::span<const int> labels, int k) {
  double loss = 0;
  for (int label = 0; label < k; ++label) {
    for (Index column = 0; column < points.cols(); ++column) {
      double count = 0;
      double mean = 0;
      for (Index row = 0; row < points.rows(); ++row) {
        if (labels[row] != label) continue;
        const double step = points(row, column) - mean;
        mean += step / ++count;
        loss += step * (points(row, column) - mean);
      }
    }
  }
  return loss;
}

int fewest_moved(std::span<const int> first, std::span<const int> second, int k) {
  std::vector<int> renamed(k);
  std::iota(renamed.begin(), renamed.end(), 0);
  int fewest = static_cast<int>(first.size());
  do {
    int moved = 0;
    for (std::size_t row = 0; row < first.size(); ++row)
      moved += renamed[first[row]] != second[row] ? 1 : 0;
    fewest = std::min(fewest, moved);
  } while (std::ranges::next_permutation(renamed).found);
  return fewest;
}

struct EveryPartition {
  double least_loss = INFINITY;
  int most_moved = 0;  ///< Among those of no greater loss than the labels'.
};

EveryPartition try_every_partition(const Matrix& points, std::span<const int> labels, int k) {
  const double given = loss_about_means(points, labels, k);
  EveryPartition found;
  std::vector<int> rival(labels.size());
  const auto extend = [&](const auto& self, std::size_t row, int used) -> void {
    for (int label = 0; row < rival.size() && label < std::min(used + 1, k); ++label) {
      rival[row] = label;
      self(self, row + 1, std::max(used, label + 1));
    }
    if (row < rival.size() || used < k) return;
    const double loss = loss_about_means(points, rival, k);
    found.least_loss = std::min(found.least_loss, loss);
    if (loss <= given)
      found.most_moved = std::max(found.most_moved, fewest_moved(labels, rival, k));
  };
  extend(extend, 0, 0);
  return found;
}

struct LabelledPoints {
  Matrix points;
  std::vector<int> labels;
};

/// Clusters along a line, the first of them larger. The coordinates are multiples of 1/64.
LabelledPoints clusters_in_a_row(Index n, int k, double separation, std::uint64_t seed) {
  RandomStream random({seed, Purpose::points});
  LabelledPoints made{
      Matrix::NullaryExpr(n, 2, [&] { return static_cast<double>(random.below(64)) / 64; }), {}};
  for (Index row = 0; row < n; ++row) {
    made.labels.push_back(row < 2 ? 0 : static_cast<int>(row % k));
    made.points(row, 0) += separation * made.labels.back();
  }
  return made;
}

LossProof loss_proof_of(const LabelledPoints& data) {
  Monitor monitor({});
  return prove_loss(data.points, data.labels, monitor);
}

LossGuarantee guarantee_of(const LabelledPoints& data) {
  return check_loss(data.points, data.labels, loss_proof_of(data));
}

void expect_true_of(const EveryPartition& every, const LossGuarantee& guarantee, Index n) {
  EXPECT_LE(guarantee.lower_bound, every.least_loss);
  EXPECT_GE(guarantee.lower_bound, 0);
  EXPECT_LE(every.most_moved, guarantee.epsilon.value_or(1) * static_cast<double>(n));
}

TEST(LossProof, HoldsForEveryPartitionOfSmallInputs) {
  int attained = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const int k = 2 + (seed % 2);
    const Index n = k == 2 ? 13 : 10;
    const LabelledPoints data = clusters_in_a_row(n, k, 0.5 + (0.125 * (seed % 5)), seed);
    const EveryPartition every = try_every_partition(data.points, data.labels, k);
    const LossGuarantee guarantee = guarantee_of(data);
    expect_true_of(every, guarantee, n);
    EXPECT_NEAR(guarantee.loss, loss_about_means(data.points, data.labels, k), 1e-12);
    EXPECT_GT(guarantee.lower_bound, 0.85 * every.least_loss);
    if (every.most_moved > 0 && guarantee.epsilon.value_or(1) * n < every.most_moved + 0.5)
      ++attained;
  }
  EXPECT_GE(attained, 5);
}

TEST(LossProof, ProvesDistantClustersOptimalAtAnyOffsetAndScale) {
  for (const auto& [separation, offset, scale] : std::vector<std::array<double, 3>>{
           {3, 0, 1}, {3, 0x1p44, 1}, {3, 0, 1e-140}, {3, 0, 1e140}, {1e9, 0, 1}}) {
    LabelledPoints data = clusters_in_a_row(40, 4, separation, 1);
    const double loss = loss_about_means(data.points, data.labels, 4) * scale * scale;
    data.points = (data.points.array() + offset) * scale;
    const LossGuarantee guarantee = guarantee_of(data);
    EXPECT_NEAR(guarantee.loss / loss, 1, 1e-6);
    EXPECT_LE(guarantee.lower_bound, guarantee.loss);
    EXPECT_GT(guarantee.lower_bound, 0.999999 * loss);
    EXPECT_GT(check_loss(data.points, data.labels, {loss_proof_of(data).bound}).lower_bound,
              0.99 * loss);
    EXPECT_EQ(guarantee.epsilon, 0);
  }
}

TEST(LossProof, GivesNoIntervalForArbitraryLabels) {
  EXPECT_EQ(guarantee_of(clusters_in_a_row(40, 3, 0, 1)).epsilon, std::nullopt);
}

TEST(LossProof, TamperingProvesNothingFalse) {
  const LabelledPoints data = clusters_in_a_row(10, 3, 0.75, 3);
  LabelledPoints worse = data;
  worse.labels[0] = 1;
  const EveryPartition every = try_every_partition(worse.points, worse.labels, 3);
  const LossProof honest = loss_proof_of(data);
  ASSERT_FALSE(honest.interval.empty());
  for (std::size_t place = 0; place < honest.interval.size(); ++place) {
    for (const double value : {0.0, 10.0, -10.0, 1e17, -1e17, 1e308, std::nan(""), HUGE_VAL}) {
      LossProof proof = honest;
      proof.bound[place % proof.bound.size()] = proof.interval[place] = value;
      expect_true_of(every, check_loss(worse.points, worse.labels, proof), 10);
    }
    const LossProof cut{std::vector(place, 1.0), std::vector(place, 1.0)};
    expect_true_of(every, check_loss(worse.points, worse.labels, cut), 10);
  }
}

TEST(LossProof, DegenerateInputsAreAnsweredOrRefused) {
  const LossGuarantee alike = guarantee_of({Matrix::Ones(4, 2), {0, 0, 1, 1}});
  EXPECT_EQ(alike.loss, 0);
  EXPECT_EQ(alike.epsilon, std::nullopt);
  EXPECT_EQ(guarantee_of({Matrix::Identity(2, 2), {0, 0}}).loss, 1);
  EXPECT_EQ(guarantee_of({Matrix::Identity(3, 3), {0, 1, 2}}).lower_bound, 0);
  EXPECT_THAT(rejection([] { check_loss(Matrix::Identity(3, 3), std::vector{0, 2, 2}, {}); }),
              ::testing::HasSubstr("unused"));
}

TEST(LossProof, IsTheSameOnAnyThreads) {
  const LabelledPoints data = clusters_in_a_row(100, 2, 1.5, 1);
  std::array<LossProof, 2> proofs;
  for (const int threads : {1, 2})
    with_threads(threads, [&] { proofs[threads - 1] = loss_proof_of(data); });
  EXPECT_TRUE(proofs[0].bound == proofs[1].bound && proofs[0].interval == proofs[1].interval);
}

}  // namespace
}  // namespace planted::testing
