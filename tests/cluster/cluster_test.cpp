#include "planted/cluster.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "support/arrays.hpp"
#include "support/points.hpp"

namespace planted::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ClusterResult searched(const Labelled& data, ClusterOptions options = {}) {
  options.certificate.reset();
  return cluster(data.view(), options);
}

double agreement(const Labelled& data, const ClusterOptions& options) {
  return adjusted_rand(data.labels, searched(data, options).labels);
}

struct MixtureFamily {
  std::string name;
  SimulateMixtureOptions options;
  double least_index;
  Index clumps = 0;  ///< That count as clusters if k is not given.
};

void PrintTo(const MixtureFamily& family, std::ostream* out) { *out << family.name; }

class StatisticalFamilies : public ::testing::TestWithParam<MixtureFamily> {};

TEST_P(StatisticalFamilies, ThePlantedClustersAndTheirNumberAreFound) {
  SimulateMixtureOptions options = GetParam().options;
  for (options.seed = 0; options.seed < 3; ++options.seed) {
    const Labelled data = simulated(options);
    EXPECT_GE(agreement(data, {.k = options.k, .seed = options.seed}), GetParam().least_index)
        << options.seed;
    EXPECT_EQ(searched(data).partition.k(), options.k + GetParam().clumps) << options.seed;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Statistical, StatisticalFamilies,
    ::testing::Values(
        MixtureFamily{"Close", {.n = 3000, .d = 10, .k = 5, .separation = 4}, 0.78},
        MixtureFamily{"Many", {.n = 5000, .d = 2, .k = 49, .separation = 6}, 0.98},
        MixtureFamily{"Wide", {.n = 400, .d = 200, .k = 3, .separation = 12}, 0.99},
        MixtureFamily{"FewRows", {.n = 90, .d = 1500, .k = 3, .separation = 25}, 0.99},
        MixtureFamily{
            "FewRowsScales", {.n = 90, .d = 900, .k = 3, .separation = 40, .scale_ratio = 3}, 0.99},
        MixtureFamily{"FewRowsHeavyTailed",
                      {.n = 120, .d = 900, .k = 2, .separation = 30, .student_t = 3},
                      0.7},
        MixtureFamily{"FewRowsScatter",
                      {.n = 120, .d = 900, .k = 3, .separation = 30, .outliers = 0.1},
                      0.99},
        MixtureFamily{"Pancakes", {.n = 2000, .d = 6, .k = 3, .pancakes = 30}, 0.99},
        MixtureFamily{
            "Elongated", {.n = 3000, .d = 5, .k = 4, .separation = 16, .elongation = 8}, 0.97},
        MixtureFamily{"Skewed", {.n = 3000, .d = 4, .k = 3, .skew = 0.6}, 0.97},
        MixtureFamily{"HeavyTailed", {.n = 3000, .d = 8, .k = 4, .student_t = 3}, 0.88},
        MixtureFamily{"Sizes", {.n = 4000, .d = 5, .k = 6, .size_ratio = 30}, 0.99},
        MixtureFamily{
            "Scales", {.n = 2000, .d = 6, .k = 4, .separation = 30, .scale_ratio = 10}, 0.97},
        MixtureFamily{"Units", {.n = 2000, .d = 6, .k = 4, .unit_ratio = 1e6, .offset = 1e7}, 0.99},
        MixtureFamily{"Scatter", {.n = 3000, .d = 6, .k = 5, .outliers = 0.1}, 0.97},
        MixtureFamily{
            "Clumps", {.n = 3000, .d = 6, .k = 4, .outliers = 0.1, .clumps = 3}, 0.98, 3}),
    [](const auto& family) { return family.param.name; });

TEST(StatisticalClustering, RowsWithMissingCellsArePlacedAsWellAsTheTrueCentresWould) {
  const SimulateMixtureOptions options{
      .n = 2000, .d = 12, .k = 4, .separation = 10, .missing = 0.2};
  const Labelled data = simulated(options);
  const auto centers = simulate_mixture(options).centers;
  std::vector<int> nearest(2000);
  for (Index row = 0; row < 2000; ++row) {
    const auto distance = [&](Index cluster) {
      const Eigen::ArrayXd gaps =
          data.points.row(row).transpose() - Eigen::Map<const Vector>(centers[cluster].data(), 12);
      return gaps.isNaN().select(0, gaps).square().sum();
    };
    Vector::NullaryExpr(4, distance).minCoeff(&nearest[row]);
  }
  EXPECT_GT(agreement(data, {}), adjusted_rand(data.labels, nearest) - 0.02);
}

TEST(StatisticalClustering, AWideTableShowsClustersInMixedUnitsAndNoneInNoise) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const Labelled mixed =
        simulated({.n = 90, .d = 600, .k = 2, .separation = 30, .unit_ratio = 100, .seed = seed});
    EXPECT_GE(agreement(mixed, {.k = 2}), 0.99) << seed;
    EXPECT_THAT(searched(simulated({.n = 150, .d = 800, .k = 1, .seed = seed})).partition.sizes,
                ElementsAre(150));
  }
}

TEST(StatisticalClustering, AWideTableKeepsItsClustersWhetherManyOrBesideAWildCell) {
  const Labelled many = simulated({.n = 240, .d = 500, .k = 40, .separation = 60});
  EXPECT_GE(agreement(many, {}), 0.98);
  for (const double wild : {1e9, 1e12, 1e30}) {
    Labelled data = simulated({.n = 120, .d = 600, .k = 3, .separation = 30});
    data.points(7, 300) = wild;
    data.labels[7] = -1;
    EXPECT_EQ(agreement(data, {}), 1) << wild;
  }
}

TEST(StatisticalClustering, WideCountsAreNotSplitByTheirRowTotals) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    std::mt19937_64 random(seed);
    std::lognormal_distribution rate(0.0, 0.8);
    std::lognormal_distribution depth(0.0, 0.3);
    const Matrix rates = Matrix::NullaryExpr(3, 600, [&] { return rate(random); });
    Labelled data{Matrix(120, 600), {}};
    for (int row = 0; row < 120; ++row) {
      const Vector means = depth(random) * rates.row(row % 3);
      for (Index column = 0; column < 600; ++column)
        data.points(row, column) = std::poisson_distribution(means[column])(random);
      data.labels.push_back(row % 3);
    }
    EXPECT_GE(agreement(data, {}), 0.95) << seed;
  }
}

TEST(StatisticalClustering, AWideModelPlacesRowsThatItHasNotSeen) {
  const Labelled all = simulated({.n = 400, .d = 1000, .k = 3, .separation = 25});
  const Labelled first{all.points.topRows(100), {}};
  const Prediction placed = predict(searched(first, {.k = 3}).model, all.view());
  EXPECT_GE(adjusted_rand(all.labels, placed.labels), 0.99);
}

TEST(Clustering, WideRowsWithNoAxesStillFillEveryCluster) {
  for (const Index rows : {2, 3, 5, 12}) {
    Labelled disjoint{Matrix::Zero(rows, 600), {}};
    for (Index column = 0; column < 600; ++column) disjoint.points(column % rows, column) = 1;
    for (const Labelled& data : {disjoint, simulated({.n = rows, .d = 600, .k = 1})}) {
      for (const int k : {1, 2, static_cast<int>(rows)})
        EXPECT_EQ(searched(data, {.k = k}).partition.k(), k) << rows;
    }
  }
}

TEST(StatisticalClustering, SmallClustersInARowSurviveBesideHeavyOnes) {
  const std::array<std::array<double, 2>, 8> centres{
      {{0, 0}, {20, 0}, {10, 10}, {96, -16}, {96, 16}, {113, 0}, {130, -16}, {130, 16}}};
  int found = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Labelled data = simulated({.n = 6500, .d = 2, .k = 1, .seed = seed});
    for (int row = 0; row < 6500; ++row) {
      const int cluster = data.labels[row] = row < 6000 ? row % 3 : 3 + (row % 5);
      data.points.row(row) *= cluster < 3 ? 1 : 3.7;
      data.points.row(row) += Eigen::RowVector2d(centres[cluster].data());
    }
    found += agreement(data, {.k = 8}) > 0.99 ? 1 : 0;
  }
  EXPECT_GE(found, 298);
}

TEST(StatisticalClustering, OneCloudIsOneCluster) {
  for (const Index d : {1, 2, 10, 50}) {
    for (const std::optional<double> freedom : {std::optional<double>(), std::optional(3.0)}) {
      const ClusterResult result =
          searched(simulated({.n = 2000, .d = d, .k = 1, .student_t = freedom}));
      EXPECT_EQ(result.partition.k(), 1) << d;
      EXPECT_EQ(result.model.has_heavy_tails(), freedom.has_value()) << d;
      EXPECT_LE(result.partition.outliers, freedom ? 20 : 2) << d;
    }
  }
}

TEST(StatisticalClustering, RoundingCopiesAndGapsMakeNoClusters) {
  Labelled cloud = simulated({.n = 5000, .d = 2, .k = 1});
  cloud.points = cloud.points.array().round();
  EXPECT_THAT(searched(cloud).partition.sizes, ElementsAre(5000));
  EXPECT_THAT(searched(simulated({.n = 30, .d = 2000, .k = 1})).partition.sizes, ElementsAre(30));

  const Labelled data =
      simulated({.n = 900, .d = 4, .k = 3, .separation = 16, .layout = CenterLayout::random});
  Labelled changed = data;
  for (Index row = 0; row < 900; ++row) changed.points(row, 0) = static_cast<double>(row % 2);
  EXPECT_EQ(searched(changed).partition.k(), 3);
  changed = data;
  changed.points.col(0).tail(840).setConstant(NAN);
  const ClusterResult sparse = searched(changed);
  EXPECT_EQ(sparse.partition.k(), 3);
  EXPECT_LT(predict(sparse.model, data.view()).outliers, 9);
  EXPECT_EQ(searched({data.points.topRows(90).replicate(8, 1), {}}).partition.k(), 3);
  std::vector<double> weights(900, 1);
  weights[0] = 1e6;
  EXPECT_EQ(agreement(data, {.weights = weights}), 1);
}

TEST(StatisticalClustering, HundredsOfLightClustersAreFound) {
  EXPECT_EQ(searched(simulated({.n = 10'000, .d = 6, .k = 210, .separation = 12})).partition.k(),
            210);
}

TEST(StatisticalClustering, TheCovariancesAreChosenByTheData) {
  const auto family = [](const SimulateMixtureOptions& options) {
    return searched(simulated(options), {.k = 3}).model.covariance;
  };
  EXPECT_EQ(family({.n = 1500, .d = 4, .k = 3}), Covariance::tied_spherical);
  EXPECT_EQ(family({.n = 1500, .d = 4, .k = 3, .separation = 30, .scale_ratio = 5}),
            Covariance::spherical);
  EXPECT_EQ(family({.n = 1500, .d = 4, .k = 3, .unit_ratio = 100}), Covariance::tied_diagonal);
  EXPECT_EQ(family({.n = 1500, .d = 4, .k = 3, .separation = 30, .elongation = 6}),
            Covariance::full);
}

TEST(StatisticalClustering, AClusterTooRareToBeSampledIsFound) {
  Labelled data = simulated({.n = 300'000, .d = 3, .k = 2, .separation = 10});
  for (Index row = 0; row < 20; ++row) {
    data.points.row(row * 1000) = data.points.row(row * 1000) / 4 + Eigen::RowVector3d(200, 0, 0);
    data.labels[row * 1000] = 2;
  }
  const ClusterResult result = searched(data, {.k = 3});
  EXPECT_EQ(result.partition.sizes.back(), 20);
  EXPECT_GT(adjusted_rand(data.labels, result.labels), 0.999);
}

TEST(StatisticalClustering, BothProgramsRoundToThePlantedClusters) {
  const Labelled large = simulated({.n = 20'000, .d = 5, .k = 3, .offset = 1e6, .outliers = 0.05});
  const ClusterResult pairwise = searched(large, {.k = 3, .method = ClusterMethod::sos});
  EXPECT_TRUE(pairwise.program->converged);
  EXPECT_LE(pairwise.program->rows.size(), 600);
  EXPECT_GT(adjusted_rand(large.labels, pairwise.labels), 0.98);

  const Labelled small = simulated({.n = 16, .d = 2, .k = 2, .offset = -500});
  EXPECT_EQ(agreement(small, {.k = 2, .method = ClusterMethod::sos_literal}), 1);
  EXPECT_THAT(
      rejection([&] { (void)cluster(large.view(), {.method = ClusterMethod::sos_literal}); }),
      HasSubstr("--method sos"));
}

TEST(Clustering, TheResultIsTheSameAtAnyThreadCountAndRightOnEveryInstructionSet) {
  const Labelled data =
      simulated({.n = 1200, .d = 3, .k = 3, .separation = 20, .elongation = 4, .missing = 0.01});
  const ClusterResult serial =
      cluster(data.view(), {.k = 3, .probabilities = true, .control = {.threads = 1}});
  const ClusterResult shared = cluster(data.view(), {.k = 3, .probabilities = true});
  EXPECT_EQ(serial.probabilities, shared.probabilities);
  EXPECT_EQ(serial.partition.centers, shared.partition.centers);
  EXPECT_EQ(serial.certification->certificate.claim.guarantee.spreads,
            shared.certification->certificate.claim.guarantee.spreads);
  const Labelled plain = simulated({.n = 300, .d = 3, .k = 3, .separation = 30, .elongation = 4});
  on_every_instruction_set([&] { EXPECT_EQ(agreement(plain, {.k = 3, .effort = 0.2}), 1); });
}

TEST(Clustering, NumbersFollowSizeWhateverTheSeedOrTheOrderOfRows) {
  Labelled data = simulated({.n = 700, .d = 3, .k = 3, .separation = 14, .size_ratio = 4});
  const ClusterResult first = searched(data, {.k = 3});
  EXPECT_THAT(first.partition.sizes, ElementsAre(400, 200, 100));
  data.points.colwise().reverseInPlace();
  std::vector<int> reversed = searched(data, {.k = 3, .seed = 5}).labels;
  std::ranges::reverse(reversed);
  EXPECT_EQ(reversed, first.labels);
}

TEST(Clustering, FloatsFarFromTheOriginGiveExactCentres) {
  const SimulatedMixture mixture =
      simulate_mixture({.n = 30'000, .d = 2, .k = 2, .separation = 14, .offset = 1e6});
  const ClusterResult result = cluster(mixture.points.view, {.k = 2});
  ASSERT_EQ(adjusted_rand(mixture.labels, result.labels), 1);
  const float* cells = std::get<const float*>(mixture.points.view.data);
  long double sum = 0;
  for (Index row = 0; row < 30'000; ++row) sum += result.labels[row] == 0 ? cells[2 * row] : 0;
  EXPECT_NEAR(result.partition.centers[0][0], static_cast<double>(sum / 15'000), 1e-9);
  EXPECT_TRUE(result.certification->certificate.claim.guarantee.informative);
}

TEST(Clustering, ScaleDoesNotMatter) {
  for (const double scale : {1e-30, 1e30}) {
    Labelled data = simulated({.n = 300, .d = 3, .k = 3, .separation = 14});
    data.points *= scale;
    const ClusterResult result = cluster(data.view());
    EXPECT_EQ(adjusted_rand(data.labels, result.labels), 1);
    EXPECT_TRUE(result.certification->certificate.claim.guarantee.informative);
  }
}

TEST(Clustering, WeightsDecideWhatIsAClusterAndWhereItsCentreIs) {
  const Labelled data = simulated({.n = 600, .d = 2, .k = 3, .separation = 14});
  std::vector<double> weights(600);
  for (std::size_t row = 0; row < data.labels.size(); ++row)
    weights[row] = data.labels[row] == 2 ? 0 : 1 + (row % 3);
  const ClusterResult result = cluster(data.view(), {.weights = weights});
  ASSERT_EQ(result.partition.k(), 2);
  const int found = result.labels[std::ranges::find(data.labels, 0) - data.labels.begin()];
  double sum = 0;
  double total = 0;
  for (Index row = 0; row < 600; ++row) {
    sum += data.labels[row] == 0 ? weights[row] * data.points(row, 1) : 0;
    total += data.labels[row] == 0 ? weights[row] : 0;
  }
  EXPECT_NEAR(result.partition.centers[found][1], sum / total, 1e-12);
  EXPECT_EQ(result.certification->certificate.claim.guarantee.points, 400);
}

TEST(Clustering, PoorDataGetsTheRightAnswer) {
  const auto sizes = [](const Matrix& points, std::optional<int> k) {
    return cluster(Labelled{points, {}}.view(), {.k = k}).partition.sizes;
  };
  EXPECT_THAT(sizes(Matrix::Constant(1, 3, 7), {}), ElementsAre(1));
  EXPECT_THAT(sizes(Matrix::Zero(50, 3), {}), ElementsAre(50));
  EXPECT_THAT(sizes(Matrix::Identity(4, 4), 4), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(sizes(Matrix::Identity(3, 3).replicate(40, 1), 3), ElementsAre(40, 40, 40));
  EXPECT_THAT(sizes(Matrix{{0}, {0.2}, {0.5}, {30}, {30.3}}, 2), ElementsAre(3, 2));
  EXPECT_THAT(rejection([&] { sizes(Matrix::Identity(2, 2).replicate(9, 1), 3); }),
              HasSubstr("only 2 different points"));

  Labelled data = simulated({.n = 400, .d = 4, .k = 2, .separation = 14});
  data.points.col(2).setConstant(5);
  data.points.col(3) = data.points.col(0) - (2 * data.points.col(1));
  data.points.row(7).setConstant(NAN);
  data.points(9, 0) = 1e12;
  data.labels[7] = data.labels[9] = -1;
  EXPECT_EQ(agreement(data, {}), 1);
}

TEST(Clustering, BadInputIsNamed) {
  Labelled data = simulated({.n = 20'000});
  const auto complaint = [&](const ClusterOptions& options) {
    return rejection([&] { (void)cluster(data.view(), options); });
  };
  const std::vector<double> negative(20'000, -1);
  EXPECT_THAT(complaint({.k = 0}), HasSubstr("k is 0"));
  EXPECT_THAT(complaint({.moment = 4}), HasSubstr("only for the methods"));
  EXPECT_THAT(complaint({.method = ClusterMethod::sos, .moment = 3}), HasSubstr("2, 4, 6 or 8"));
  EXPECT_THAT(complaint({.weights = negative}), HasSubstr("weight of row 0"));
  EXPECT_THAT(complaint({.certificate = CertificateSettings{.slack = 0.5}}),
              HasSubstr("slack is 0.5"));
  Labelled emptied = data;
  emptied.points.col(1).setConstant(NAN);
  EXPECT_THAT(rejection([&] { (void)cluster(emptied.view()); }),
              HasSubstr("column 1 (counting from 0) has no values"));
  data.points(12'345, 1) = -std::numeric_limits<double>::infinity();
  EXPECT_THAT(complaint({.k = 2}), HasSubstr("row 12345, column 1"));
}

TEST(Clustering, AJobCutShortStillLabelsEveryRow) {
  const Labelled data = simulated({.n = 2000, .d = 3, .k = 4, .separation = 14});
  const ClusterResult late = cluster(data.view(), {.k = 4, .control = {.time_limit = 1e-9}});
  EXPECT_EQ(late.status, Status::time_limit);
  EXPECT_EQ(late.partition.k(), 4);
  const ClusterResult cancelled = cluster(
      data.view(), {.k = 4, .control = {.on_progress = [](const Progress&) { return false; }}});
  EXPECT_EQ(cancelled.status, Status::cancelled);
  EXPECT_EQ(cancelled.labels.size(), 2000);
  EXPECT_FALSE(cancelled.certification);
}

}  // namespace
}  // namespace planted::testing
