#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <Eigen/LU>
#include <numbers>

#include "planted/cluster.hpp"
#include "support/arrays.hpp"
#include "support/points.hpp"

namespace planted::testing {
namespace {

/// Each cluster's weight times its textbook density, on the cells that the row has.
Vector textbook_densities(const MixtureModel& model, const Vector& row) {
  std::vector<Index> present;
  Vector chances = model.background * Vector::Unit(model.clusters() + 1, model.clusters());
  for (Index column = 0; column < row.size(); ++column) {
    if (std::isnan(row[column])) continue;
    present.push_back(column);
    chances /= model.ranges[column];
  }
  const auto d = static_cast<double>(present.size());
  const double freedom = model.degrees_of_freedom;
  for (const MixtureComponent& component : model.components) {
    const Eigen::Map<const Vector> entries(component.covariance.data(),
                                           std::ssize(component.covariance));
    const Matrix whole = entries.size() == row.size() ? Matrix(entries.asDiagonal())
                                                      : entries.reshaped(row.size(), row.size());
    const Matrix scale = whole(present, present);
    const Vector offset =
        (row - Eigen::Map<const Vector>(component.mean.data(), row.size()))(present);
    const auto peak =
        static_cast<double>(std::tgamma((freedom + d) / 2.0L) / std::tgamma(freedom / 2.0L));
    chances[component.cluster < 0 ? model.clusters() : component.cluster] +=
        component.weight * peak /
        std::sqrt(std::pow(freedom * std::numbers::pi, d) * scale.determinant()) *
        std::pow(1 + (offset.dot(scale.inverse() * offset) / freedom), -(freedom + d) / 2);
  }
  return chances;
}

TEST(Prediction, ProbabilitiesFollowBayesRuleInEveryFamily) {
  const Labelled fresh = simulated({.n = 60,
                                    .d = 3,
                                    .k = 3,
                                    .separation = 5,
                                    .elongation = 3,
                                    .outliers = 0.1,
                                    .missing = 0.2,
                                    .seed = 1});
  for (int family = 1; family <= static_cast<int>(Covariance::full); ++family) {
    const Labelled data = simulated({.n = 300,
                                     .d = 3,
                                     .k = 3,
                                     .separation = 5,
                                     .elongation = 3,
                                     .student_t = family % 2 == 0 ? 3 : 1e6,
                                     .outliers = 0.1});
    const ClusterResult fit = cluster(
        data.view(),
        {.k = 3, .covariance = static_cast<Covariance>(family), .effort = 0.1, .certificate = {}});
    EXPECT_EQ(predict(fit.model, data.view()).labels, fit.labels);
    on_every_instruction_set([&] {
      const Prediction prediction = predict(fit.model, fresh.view(), {.probabilities = true});
      double log_likelihood = 0;
      for (Index row = 0; row < 60; ++row) {
        const Vector densities = textbook_densities(fit.model, fresh.points.row(row));
        const Vector expected = densities / densities.sum();
        log_likelihood += std::log(densities.sum());
        EXPECT_LT(
            (Eigen::Map<const Vector>(&prediction.probabilities[4 * row], 4) - expected).norm(),
            1e-7)
            << family;
        Index likeliest = 0;
        expected.head(3).maxCoeff(&likeliest);
        EXPECT_EQ(prediction.labels[row], expected[3] > 0.5 ? -1 : likeliest);
      }
      EXPECT_NEAR(prediction.log_likelihood, log_likelihood, 1e-6) << family;
    });
  }
}

TEST(Prediction, AModelThatDoesNotFitIsRefused) {
  const Labelled data = simulated({.n = 100, .d = 2});
  const MixtureModel model = cluster(data.view(), {.k = 2, .certificate = {}}).model;
  const auto complaint = [&](const auto& spoil) {
    MixtureModel spoilt = model;
    spoil(spoilt);
    return rejection([&] { (void)predict(spoilt, data.view()); });
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(complaint([](MixtureModel& spoilt) { spoilt.width = 3; }),
              HasSubstr("has 2 columns"));
  EXPECT_THAT(complaint([](MixtureModel& spoilt) { spoilt.columns[1] = 9; }),
              HasSubstr("not among"));
  EXPECT_THAT(complaint([](MixtureModel& spoilt) { spoilt.components[1].mean.pop_back(); }),
              HasSubstr("a mean of 2"));
  EXPECT_THAT(complaint([](MixtureModel& spoilt) { spoilt.components[1].covariance[0] = -1; }),
              HasSubstr("positive definite"));
}

}  // namespace
}  // namespace planted::testing
