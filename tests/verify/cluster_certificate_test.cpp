#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <bit>
#include <utility>

#include "core/random.hpp"
#include "planted/certify.hpp"
#include "support/arrays.hpp"
#include "support/points.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Certification certified(const Labelled& data, const CertificateSettings& settings = {}) {
  return certify(data.view(), data.labels, {settings}).certification.value();
}

/// The definitions, applied to every subset of a few points.
class AllSubsets {
 public:
  AllSubsets(const Labelled& data, const ClusterClaim& claim)
      : data_(data), claim_(claim), k_(std::ssize(claim.centers)) {
    for (Index row = 0; row < data.points.rows(); ++row)
      kept_ |= data.labels[row] >= 0 ? 1U << row : 0;
    for (unsigned set = kept_; set != 0; set = (set - 1) & kept_) {
      const std::vector<int> counts = counts_of(set);
      for (Index main = 0; main < k_; ++main) {
        if (counts[main] == std::ranges::max(counts) && is_rival(set, main))
          rivals_.emplace_back(set, main);
      }
    }
  }

  [[nodiscard]] double greatest_mixing() const {
    double greatest = 0;
    for (const auto& [set, main] : rivals_) {
      greatest =
          std::max(greatest, 1 - (counts_of(set)[main] / static_cast<double>(std::popcount(set))));
    }
    return greatest;
  }

  [[nodiscard]] bool holds_every_cluster() const {
    const auto is_cluster = [&](const auto& rival) {
      return counts_of(rival.first)[rival.second] == std::popcount(rival.first) &&
             counts_of(kept_)[rival.second] == std::popcount(rival.first);
    };
    return std::ranges::count_if(rivals_, is_cluster) == k_;
  }

  /// Checks each partition into rivals, and returns their number.
  [[nodiscard]] int check_partitions(unsigned used = 0, int misplaced = 0, unsigned mains = 0,
                                     int sets = 0) const {
    if (used == kept_) {
      EXPECT_LE(misplaced, claim_.guarantee.epsilon * std::popcount(kept_));
      EXPECT_TRUE(!claim_.guarantee.one_to_one || sets != k_ || std::popcount(mains) == k_);
      return 1;
    }
    int partitions = 0;
    const unsigned next = 1U << std::countr_zero(kept_ & ~used);
    for (const auto& [set, main] : rivals_) {
      if ((set & used) != 0 || (set & next) == 0) continue;
      partitions +=
          check_partitions(used | set, misplaced + std::popcount(set) - counts_of(set)[main],
                           mains | (1U << main), sets + 1);
    }
    return partitions;
  }

 private:
  [[nodiscard]] std::vector<int> counts_of(unsigned set) const {
    std::vector<int> counts(k_);
    for (; set != 0; set &= set - 1) ++counts[data_.labels[std::countr_zero(set)]];
    return counts;
  }

  [[nodiscard]] bool is_rival(unsigned set, Index main) const {
    if (std::popcount(set) < claim_.guarantee.least_sizes[main]) return false;
    for (Index other = 0; other < k_; ++other) {
      if (other == main) continue;
      const Eigen::Map<const Vector> direction(
          claim_.lines[pair_place(main, other)].direction.data(), data_.points.cols());
      Eigen::ArrayXd positions(std::popcount(set));
      for (unsigned rest = set; double& position : positions) {
        position = data_.points.row(std::countr_zero(rest)).dot(direction);
        rest &= rest - 1;
      }
      positions -= positions.mean();
      for (int order = 2; const double spread : claim_.guarantee.spreads[(main * k_) + other]) {
        if (positions.pow(order).mean() > std::pow(spread, order)) return false;
        order += 2;
      }
    }
    return true;
  }

  const Labelled& data_;
  const ClusterClaim& claim_;
  Index k_;
  unsigned kept_ = 0;
  std::vector<std::pair<unsigned, Index>> rivals_;
};

TEST(StatisticalCertificate, NoSubsetBreaksTheTheoremOrItsCorollary) {
  RandomStream random({1, Purpose::points});
  int mixed_and_bounded = 0;
  int other_partitions = 0;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Labelled data = simulated({.n = 10 + random.below(4),
                               .d = 1 + random.below(3),
                               .k = 2 + random.below(2),
                               .separation = 2 + (5 * random.uniform()),
                               .size_ratio = 1 + random.uniform(),
                               .scale_ratio = 1 + random.uniform(),
                               .seed = seed});
    if (seed % 3 == 0) data.labels[0] = -1;
    const ClusterClaim claim =
        certified(data, {.rivals = seed % 2 == 0 ? Rivals::common : Rivals::matched,
                         .slack = 1 + (1.5 * random.uniform() * random.uniform()),
                         .size_share = 1 - (0.4 * random.uniform()),
                         .program_limit = seed % 8 == 0 ? 200 : 0})
            .certificate.claim;
    const AllSubsets subsets(data, claim);
    EXPECT_TRUE(subsets.holds_every_cluster()) << seed;
    EXPECT_LE(subsets.greatest_mixing(), claim.guarantee.epsilon) << seed;
    if (claim.guarantee.epsilon < 0.5) other_partitions += subsets.check_partitions() - 1;
    mixed_and_bounded += claim.guarantee.epsilon < 0.5 && subsets.greatest_mixing() > 0 ? 1 : 0;
  }
  EXPECT_GT(mixed_and_bounded, 15);
  EXPECT_GT(other_partitions, 100);
}

/// On a line, the sets that mix most at a given spread are runs of neighbouring points.
TEST(StatisticalCertificate, TheBoundIsNearTheWorstRunOfPointsOnALine) {
  for (const double separation : {4.0, 5.0, 6.0}) {
    Labelled data = simulated({.n = 4000, .d = 1, .k = 2, .separation = separation});
    std::ranges::sort(data.points.col(0));
    for (Index row = 0; row < 4000; ++row) data.labels[row] = row < 2000 ? 0 : 1;
    const ClusterClaim claim = certified(data, {.rivals = Rivals::common}).certificate.claim;
    double worst = 0;
    for (Index first = 0; first < 1100; ++first) {
      Eigen::ArrayXd run = data.points.col(0).segment(first, 1800) * claim.lines[0].direction[0];
      run -= run.mean();
      const auto fits = [&](int half) {
        return run.pow(2 * half).mean() <= std::pow(claim.guarantee.spreads[1][half - 1], 2 * half);
      };
      if (fits(1) && fits(2) && fits(3) && fits(4)) worst = std::max(worst, (first - 200) / 1800.0);
    }
    EXPECT_GE(claim.guarantee.epsilon, worst) << separation;
    EXPECT_LE(claim.guarantee.epsilon, 1.5 * worst) << separation;
  }
}

TEST(Certificate, MatchedRivalsAndFittedLinesServeUnequalAndThinClusters) {
  const Labelled unequal = simulated({.n = 6000, .d = 9, .k = 10, .size_ratio = 10});
  EXPECT_FALSE(
      certified(unequal, {.rivals = Rivals::common}).certificate.claim.guarantee.informative);
  const ClusterClaim matched = certified(unequal).certificate.claim;
  EXPECT_EQ(matched.rivals, Rivals::matched);
  EXPECT_TRUE(matched.guarantee.informative);

  Labelled sheared = simulated({.n = 1000, .d = 2, .k = 2, .pancakes = 40});
  sheared.points.col(0) += sheared.points.col(1);
  EXPECT_LT(certified(sheared).certificate.claim.guarantee.epsilon, 0.01);
}

TEST(Certificate, ClustersThatOverlapAreNamedAndTheirUnionIsCertified) {
  Labelled data = simulated({.n = 900, .d = 2, .k = 2, .separation = 14});
  for (Index row = 0; row < 900; row += 2) data.labels[row] *= 2;
  const auto [certificate, overlapping, distances] = certified(data);
  EXPECT_FALSE(certificate.claim.guarantee.informative);
  EXPECT_THAT(overlapping, ElementsAre(ElementsAre(1, 2)));
  EXPECT_THAT(certificate.coarser->groups, ElementsAre(0, 1, 1));
  const std::vector<std::string> names{"a", "b", "c"};
  EXPECT_THAT(
      statement(certificate, overlapping, names),
      ::testing::AllOf(HasSubstr("clusters b and c overlap"), HasSubstr("groups {a} {b, c}")));
  EXPECT_TRUE(verify(certificate, data.view()).accepted);

  std::ranges::fill(data.labels, 0);
  EXPECT_FALSE(certified(data).certificate.claim.guarantee.informative);
}

TEST(Certificate, RandomLabelsAndSingletonsAreNotInformative) {
  Labelled wide = simulated({.n = 60, .d = 3000, .k = 1});
  for (int row = 0; row < 60; ++row) wide.labels[row] = row % 2;
  const ClusterCertificate chance = certified(wide, {.program_limit = 0}).certificate;
  EXPECT_LT(chance.claim.guarantee.epsilon, 0.25);
  EXPECT_THAT(statement(chance), HasSubstr("random labels could be parted as well"));
  const Labelled real = simulated({.n = 60, .d = 3000, .k = 2, .separation = 40});
  EXPECT_TRUE(certified(real, {.program_limit = 0}).certificate.claim.guarantee.informative);
  EXPECT_FALSE(
      certified({Matrix::Identity(3, 2), {0, 1, 2}}).certificate.claim.guarantee.informative);
}

TEST(Certificate, TheDistanceFromGaussianIsThatOfTheWholeTensor) {
  for (const Index rows : {20, 200}) {
    const Labelled data = simulated({.n = rows, .d = 3, .k = 1, .elongation = 3, .skew = 0.5});
    const Matrix centred = data.points.rowwise() - data.points.colwise().mean();
    const Eigen::ArrayXXd white = Matrix(centred.transpose() * centred / rows)
                                      .llt()
                                      .matrixL()
                                      .solve(centred.transpose())
                                      .transpose();
    double distance = 0;
    for (int cell = 0; cell < 81; ++cell) {
      const std::array at{cell % 3, cell / 3 % 3, cell / 9 % 3, cell / 27};
      const auto pairs = [&](int a, int b, int c) {
        return at[0] == at[a] && at[b] == at[c] ? 1 : 0;
      };
      const double moment =
          (white.col(at[0]) * white.col(at[1]) * white.col(at[2]) * white.col(at[3])).mean();
      distance += std::pow(moment - pairs(1, 2, 3) - pairs(2, 1, 3) - pairs(3, 1, 2), 2);
    }
    EXPECT_NEAR(certified(data).gaussian_distances[0]->distance, distance, 1e-6 * distance);
  }
}

TEST(Certificate, EveryOverstatementIsRejected) {
  const Labelled data = simulated({.n = 60, .d = 2, .k = 2, .separation = 4.5});
  const ClusterCertificate honest = certified(data, {.rivals = Rivals::common}).certificate;
  ASSERT_TRUE(verify(honest, data.view()).accepted);
  ASSERT_GT(honest.claim.guarantee.epsilon, 0);
  const std::vector<std::function<void(ClusterCertificate&)>> lies{
      [](auto& lie) { lie.claim.guarantee.epsilon *= 0.98; },
      [](auto& lie) { lie.claim.guarantee.histogram_epsilon = 0; },
      [](auto& lie) { lie.claim.guarantee.epsilon = NAN; },
      [](auto& lie) { lie.claim.guarantee.least_sizes[0] = 5; },
      [](auto& lie) { lie.claim.guarantee.spreads[1][2] *= 2; },
      [](auto& lie) { lie.claim.guarantee.loss->lower_bound *= 1.01; },
      [](auto& lie) { lie.claim.slack = 2; },
      [](auto& lie) { lie.claim.slack = 0.5; },
      [](auto& lie) { lie.claim.size_share = 0.5; },
      [](auto& lie) { lie.claim.overlap_proof.resize(3); },
      [](auto& lie) { lie.claim.lines[0].direction = {0, 0}; },
      [](auto& lie) { lie.claim.lines[0].direction = {NAN, 1e300}; },
      [](auto& lie) { lie.claim.lines[0].bins = -1; },
      [](auto& lie) { lie.claim.lines.clear(); },
      [](auto& lie) { lie.claim.groups = {0, 0}; },
      [](auto& lie) { lie.claim.centers[1].pop_back(); },
      [](auto& lie) { lie.labels[0] = 1 - lie.labels[0]; },
      [](auto& lie) { lie.labels[0] = 7; },
      [](auto& lie) { lie.claim.guarantee.rounding_error = -1; },
      [](auto& lie) { lie.claim.groups.push_back(std::exchange(lie.labels[0], 2)); },
      [](auto& lie) { lie.labels.pop_back(); }};
  for (std::size_t place = 0; place < lies.size(); ++place) {
    ClusterCertificate lie = honest;
    lies[place](lie);
    EXPECT_FALSE(verify(lie, data.view()).accepted) << place;
  }
  for (const double value : {0.5, std::nan(""), 1e300}) {
    Labelled other = data;
    other.points(3, 0) += value;
    EXPECT_FALSE(verify(honest, other.view()).accepted) << value;
  }
}

TEST(Certificate, LabelsThatDoNotFitAreNamed) {
  const Labelled data{Matrix::Identity(3, 2), {}};
  const auto complaint = [&](const std::vector<int>& labels) {
    return rejection([&] { (void)certify(data.view(), labels); });
  };
  EXPECT_THAT(complaint({0, 1}), HasSubstr("2 labels for 3 rows"));
  EXPECT_THAT(complaint({0, 2, 2}), HasSubstr("no row has the label 1"));
  EXPECT_THAT(complaint({0, -2, 1}), HasSubstr("a label is -2"));
  EXPECT_THAT(complaint({-1, -1, -1}), HasSubstr("every row"));
}

}  // namespace
}  // namespace planted::testing
