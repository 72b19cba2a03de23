#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cluster/overlap_program.hpp"
#include "core/dense.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace planted {
namespace {

Eigen::Array4d overlap_moments(const Eigen::ArrayXd& values) {
  const Eigen::ArrayXd squares = (values - values.mean()).square();
  return {squares.mean(), squares.square().mean(), squares.cube().mean(), squares.pow(4).mean()};
}

/// Skewed clusters in a row along each direction, with limits that they meet with some slack.
OverlapQuestion overlap_question(int points, int clusters, double distance, std::uint64_t seed) {
  RandomStream random({seed, Purpose::points});
  OverlapQuestion question{
      .labels = {}, .least_size = (points / clusters) - random.below(2), .limits = {}};
  for (int point = 0; point < points; ++point) question.labels.push_back(point % clusters);
  for (int direction = 1; direction < clusters; ++direction) {
    SpreadLimit limit{.positions = {}, .error = 0, .bounds = {}};
    for (const int label : question.labels) {
      limit.positions.push_back((distance * ((label + direction) % clusters)) -
                                std::log1p(-0.95 * random.uniform()));
    }
    auto bounds = Eigen::Array4d::Map(limit.bounds.data());
    for (int label = 0; label < clusters; ++label) {
      const auto all = Eigen::ArrayXd::Map(limit.positions.data(), points);
      bounds = bounds.max(overlap_moments(all(Eigen::seq(label, points - 1, clusters))));
    }
    bounds *= Eigen::pow(1.05 + random.uniform(), Eigen::Array4d(1, 2, 3, 4));
    question.limits.push_back(limit);
  }
  return question;
}

double least_overlap_by_enumeration(const OverlapQuestion& question) {
  const Index points = std::ssize(question.labels);
  double least = 1;
  for (unsigned bits = 1; bits < 1U << points; ++bits) {
    std::vector<Index> set;
    for (Index point = 0; point < points; ++point) {
      if (((bits >> point) & 1U) != 0) set.push_back(point);
    }
    const auto is_met = [&](const SpreadLimit& limit) {
      return (overlap_moments(Eigen::ArrayXd::Map(limit.positions.data(), points)(set)) <=
              Eigen::Array4d::Map(limit.bounds.data()))
          .all();
    };
    if (std::ssize(set) < question.least_size || !std::ranges::all_of(question.limits, is_met))
      continue;
    Vector shares = Vector::Zero(points);
    for (const Index point : set) shares[question.labels[point]] += 1.0 / set.size();
    least = std::min(least, shares.squaredNorm());
  }
  return least;
}

std::vector<double> overlap_proof(const OverlapQuestion& question, int threads = 1) {
  const SerialBlas serial;
  Monitor monitor({});
  std::vector<double> proof;
  with_threads(threads, [&] { proof = prove_overlap(question, monitor); });
  return proof;
}

TEST(StatisticalOverlap, NoSubsetBeatsTheBoundWhateverTheMultipliers) {
  RandomStream random({0, Purpose::starts});
  int informative = 0;
  for (int seed = 0; seed < 90; ++seed) {
    const OverlapQuestion question =
        overlap_question(9 + (seed % 4), 2 + (seed % 2), 1 + (seed / 15.0), seed);
    const double truth = least_overlap_by_enumeration(question);
    std::vector<double> proof = overlap_proof(question);
    double best = check_overlap(question, proof);
    informative += best > 0.8 ? 1 : 0;
    // Climbing would find any multipliers that the checker credits wrongly.
    for (int trial = 0; trial < 100; ++trial) {
      double& entry = proof[random.below(std::ssize(proof))];
      const double before = std::exchange(entry, entry + ((random.uniform() - 0.5) / 20));
      const double bound = check_overlap(question, proof);
      if (bound < best) entry = before;
      best = std::max(best, bound);
    }
    EXPECT_LE(best, truth) << seed;
  }
  EXPECT_GT(informative, 30);
}

TEST(Overlap, PairMomentsAreBoundedForSkewedSets) {
  RandomStream random({0, Purpose::points});
  for (int trial = 0; trial < 300; ++trial) {
    Eigen::ArrayXd values = Eigen::ArrayXd::NullaryExpr(
        2 + (trial % 40), [&] { return std::pow(random.uniform(), 1 + (trial % 7)); });
    values[0] = -random.uniform();
    SpreadLimit limit{.positions = {}, .error = 0, .bounds = {}};
    Eigen::Array4d::Map(limit.bounds.data()) = overlap_moments(values);
    for (int power = 2; const double bound : pair_moment_bounds(limit)) {
      double mean = 0;
      for (const double value : values) mean += (values - value).pow(power).mean() / values.size();
      EXPECT_LE(mean, bound * (1 + 1e-12));
      power += 2;
    }
  }
}

TEST(Overlap, IsNearlyWholeForDistantClustersOnAnyNumberOfThreads) {
  const OverlapQuestion question = overlap_question(36, 3, 10, 1);
  const std::vector<double> proof = overlap_proof(question);
  EXPECT_GT(check_overlap(question, proof), 0.995);
  EXPECT_LE(proof.size(), 36 * 36);
  EXPECT_EQ(proof, overlap_proof(question, 3));
}

TEST(Overlap, AllowsForErrorInThePositions) {
  OverlapQuestion question = overlap_question(10, 2, 8, 1);
  const std::vector<double> proof = overlap_proof(question);
  EXPECT_GT(check_overlap(question, proof), 0.95);
  question.limits[0].error = 4;
  EXPECT_LE(check_overlap(question, proof), 0.5);
}

TEST(Overlap, TakesLimitsOfZeroAndOfInfinity) {
  constexpr double none = std::numeric_limits<double>::infinity();
  OverlapQuestion question{
      .labels = {0, 0, 0, 1, 1, 1},
      .least_size = 3,
      .limits = {{.positions = {5, 5, 5, 6, 6, 6}, .error = 0, .bounds = {0, 0, none, none}}}};
  EXPECT_GT(check_overlap(question, overlap_proof(question)), 0.99);
  question.limits[0].bounds.fill(none);
  EXPECT_LE(check_overlap(question, overlap_proof(question)), 0.5);
  question.labels.assign(6, 0);
  EXPECT_GT(check_overlap(question, overlap_proof(question)), 0.99);
}

TEST(Overlap, GivesNothingForMalformedMultipliers) {
  const OverlapQuestion question = overlap_question(10, 2, 8, 1);
  std::vector<double> proof = overlap_proof(question);
  EXPECT_EQ(check_overlap(question, {}), 0);
  EXPECT_EQ(check_overlap(question, std::span(proof).subspan(1)), 0);
  for (const double bad : {std::nan(""), HUGE_VAL, 1e300, -1e300}) {
    for (const int place : {0, 50}) {
      const double good = std::exchange(proof[place], bad);
      EXPECT_EQ(check_overlap(question, proof), 0);
      proof[place] = good;
    }
  }
  proof[0] = -1e-9;
  EXPECT_EQ(check_overlap(question, proof), 0);
}

}  // namespace
}  // namespace planted
