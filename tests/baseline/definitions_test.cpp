#include <gtest/gtest.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/dense.hpp"
#include "one_component.hpp"
#include "planted/documents.hpp"
#include "support/arrays.hpp"

namespace planted::testing {
namespace {

using Supports = std::vector<std::vector<Index>>;

// Plain references, straight from the definitions.

Array plain_symmetrised(const Array& array) {
  Array mean = Array::zeros(array.shape);
  std::vector<Index> modes = indices_below(std::ssize(array.shape));
  const double orders = std::tgamma(static_cast<double>(modes.size()) + 1);
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    const std::vector<Index> cell = array.cell(offset);
    std::vector<Index> moved(cell.size());
    for (bool more = true; more; more = std::ranges::next_permutation(modes).found) {
      for (std::size_t mode = 0; mode < cell.size(); ++mode) moved[mode] = cell[modes[mode]];
      mean.entries[offset] += array.entries[array.offset(moved)] / orders;
    }
  }
  return mean;
}

/// With the first modes as rows.
Matrix plain_reshaped(std::span<const double> entries, Index rows) {
  return Matrix::Map(entries.data(), std::ssize(entries) / rows, rows).transpose();
}

Vector plain_eigenvector(const Matrix& symmetric, Sign sign) {
  const auto [values, vectors] = eigenpairs(symmetric);
  const Index last = values.size() - 1;
  const bool lowest = sign == Sign::negative || (sign == Sign::any && -values[last] > values[0]);
  return vectors.col(lowest ? last : 0);
}

Vector plain_left_vector(const Matrix& matrix) {
  return plain_eigenvector(outer_products(matrix, matrix), Sign::positive);
}

Vector plain_mode_vector(const Array& array, std::size_t mode) {
  Matrix unfolded(array.shape[mode], std::ssize(array.entries) / array.shape[mode]);
  std::vector<Index> filled(array.shape[mode]);
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    const Index row = array.cell(offset)[mode];
    unfolded(row, filled[row]++) = array.entries[offset];
  }
  return plain_left_vector(unfolded);
}

std::vector<Index> plain_highest(const Vector& scores, Index k) {
  std::vector<Index> indices = indices_below(scores.size());
  std::ranges::stable_sort(indices, {}, [&](Index index) { return -scores[index]; });
  indices.resize(k);
  std::ranges::sort(indices);
  return indices;
}

Supports plain_top(const Vector& vector, Index k) { return {plain_highest(vector.cwiseAbs(), k)}; }

/// Sums over the first two indices being equal.
Array plain_traced(const Array& array) {
  Array traced = Array::zeros({array.shape.begin() + 2, array.shape.end()});
  for (Index offset = 0; offset < std::ssize(array.entries); ++offset) {
    const std::vector<Index> cell = array.cell(offset);
    if (cell[0] == cell[1])
      traced.entries[offset % std::ssize(traced.entries)] += array.entries[offset];
  }
  return traced;
}

/// The largest sign * eigenvalue over all blocks of k indices.
double plain_best_block(const Matrix& symmetric, Index k, Sign sign) {
  double best = -1e300;
  std::vector<int> chosen(symmetric.rows());
  std::fill_n(chosen.begin(), k, 1);
  for (bool more = true; more; more = std::ranges::prev_permutation(chosen).found) {
    std::vector<Index> support = indices_below(symmetric.rows());
    std::erase_if(support, [&](Index index) { return chosen[index] == 0; });
    const Vector values = eigenvalues(symmetric(support, support));
    if (sign != Sign::negative) best = std::max(best, values.maxCoeff());
    if (sign != Sign::positive) best = std::max(best, -values.minCoeff());
  }
  return best;
}

/// In either precision and layout.
void expect_supports(const Array& array, const RecoverOptions& options, const Supports& expected) {
  for (const auto& [precision, layout] :
       {std::pair(Precision::float64, Layout::c), std::pair(Precision::float32, Layout::fortran)}) {
    EXPECT_EQ(supports(one_component(array.stored(precision, layout).view, options).modes),
              expected)
        << name_of(options.method) << " at order " << array.shape.size();
  }
}

std::vector<Sign> signs_at(const Shape& shape) {
  if (shape.size() % 2 == 1) return {Sign::any};
  return {Sign::any, Sign::positive, Sign::negative};
}

// On pure noise, every detail of a definition shows in the support.
std::vector<Shape> baseline_cubes() {
  return {Shape(2, 37), Shape(3, 19), Shape(4, 9), Shape(5, 7), Shape(6, 5)};
}

TEST(Baselines, SpectralAndUnfoldingFollowTheirDefinitions) {
  for (const Shape& shape : baseline_cubes()) {
    const Array array = Array::gaussian(shape, shape[0]);
    const Array symmetric = plain_symmetrised(array);
    const Index side = shape[0];
    const Index k = side / 2;
    expect_supports(array, {.k = {k}, .method = Method::spectral},
                    plain_top(plain_mode_vector(symmetric, 0), k));
    const Matrix square =
        plain_reshaped(symmetric.entries, std::lround(std::pow(side, std::ssize(shape) >> 1)));
    for (const Sign sign : signs_at(shape)) {
      const Vector first =
          shape.size() % 2 == 0 ? plain_eigenvector(square, sign) : plain_left_vector(square);
      const Supports expected = plain_top(
          plain_left_vector(plain_reshaped(std::span(first.data(), first.size()), side)), k);
      expect_supports(array, {.k = {k}, .method = Method::unfolding, .sign = sign}, expected);
      if (shape.size() == 2)
        expect_supports(array, {.k = {k}, .method = Method::spectral, .sign = sign}, expected);
    }
  }
}

TEST(Baselines, GeneralSpectralAndUnfoldingFollowTheirDefinitions) {
  // With the number of modes before the squarest cut. A side of 300 has no formed Gram matrix.
  const std::vector<std::pair<Shape, Index>> cases{
      {{23, 41}, 1}, {{300, 9, 12}, 1}, {{8, 9, 50}, 2}, {{7, 9, 8, 10}, 2}};
  for (const auto& [shape, cut] : cases) {
    const Array array = Array::gaussian(shape, 5);
    Array first{{shape.begin(), shape.begin() + cut}, {}};
    Array last{{shape.begin() + cut, shape.end()}, {}};
    const Matrix square =
        plain_reshaped(array.entries, std::ssize(Array::zeros(first.shape).entries));
    const Vector left = plain_left_vector(square);
    const Vector right = inner_products(square, left);
    first.entries.assign(left.begin(), left.end());
    last.entries.assign(right.begin(), right.end());
    Supports by_modes;
    Supports by_halves;
    for (Index mode = 0; mode < std::ssize(shape); ++mode) {
      by_modes.push_back(plain_top(plain_mode_vector(array, mode), 4)[0]);
      by_halves.push_back(plain_top(
          mode < cut ? plain_mode_vector(first, mode) : plain_mode_vector(last, mode - cut), 4)[0]);
    }
    expect_supports(array, {.k = {4}, .method = Method::spectral}, by_modes);
    expect_supports(array, {.k = {4}, .method = Method::unfolding}, by_halves);
  }
}

TEST(Baselines, PartialTraceFollowsItsDefinition) {
  std::vector<Shape> shapes = baseline_cubes();
  shapes.emplace_back(3, 70);  // Several tasks, of several bands each.
  for (const Shape& shape : shapes) {
    const Array array = Array::gaussian(shape, 3);
    const Index side = shape[0];
    Array traced = plain_symmetrised(array);
    while (traced.shape.size() > 3) traced = plain_traced(traced);
    Matrix matrix = plain_reshaped(traced.entries, side);
    const bool odd = traced.shape.size() == 3;
    if (odd) {
      const Matrix traces = plain_reshaped(plain_traced(traced).entries, side);
      matrix = inner_products(matrix, traces).reshaped(side, side);
    }
    for (const Sign sign : signs_at(shape)) {
      expect_supports(array, {.k = {side / 2}, .method = Method::partial_trace, .sign = sign},
                      plain_top(plain_eigenvector(matrix, odd ? Sign::positive : sign), side / 2));
    }
  }
}

TEST(Baselines, DiagonalThresholdingFollowsItsDefinition) {
  for (const Shape& shape : baseline_cubes()) {
    const Array array = Array::gaussian(shape, 4);
    Vector diagonal(shape[0]);
    for (Index index = 0; index < shape[0]; ++index)
      diagonal[index] = array.entries[array.offset(Shape(shape.size(), index))];
    for (const Sign sign : signs_at(shape)) {
      Vector scores = sign == Sign::negative ? -diagonal : diagonal;
      if (sign == Sign::any) scores = scores.cwiseAbs();
      expect_supports(array, {.k = {3}, .method = Method::diagonal_thresholding, .sign = sign},
                      {plain_highest(scores, 3)});
    }
  }
}

TEST(Baselines, CovarianceThresholdingFollowsItsDefinition) {
  Array array = Array::gaussian({90, 90}, 6);
  for (double& entry : array.entries) entry *= 3;
  const Matrix symmetric = plain_reshaped(plain_symmetrised(array).entries, 90);
  for (const auto& [k, shrinkage] : {std::pair(4, 1.0), std::pair(20, 0.5), std::pair(9, 1.7)}) {
    const double level = shrinkage * 3 * std::sqrt(std::max(1.0, std::log(90.0 / k / k)) / 2);
    const Matrix shrunk = symmetric.unaryExpr(
        [&](double entry) { return std::copysign(std::max(0.0, std::abs(entry) - level), entry); });
    for (const Sign sign : signs_at(array.shape)) {
      expect_supports(array,
                      {.k = {k},
                       .method = Method::covariance_thresholding,
                       .sign = sign,
                       .sigma = 3,
                       .shrinkage = shrinkage},
                      plain_top(plain_eigenvector(shrunk, sign), k));
    }
  }
}

TEST(Baselines, EntrywiseThresholdingFollowsItsDefinition) {
  const std::vector<std::pair<Shape, std::vector<Index>>> cases{
      {{60, 60}, {7}}, {{70, 70, 70}, {5}}, {{30, 11, 20}, {4, 2, 6}}, {Shape(4, 8), {3}}};
  for (const auto& [shape, k] : cases) {
    Array array = Array::gaussian(shape, 8);
    for (double& entry : array.entries) entry = std::round(8 * entry);  // Many ties.
    Index count = 1;
    for (std::size_t mode = 0; mode < shape.size(); ++mode) count *= k[mode % k.size()];
    std::vector<Index> marked = indices_below(std::ssize(array.entries));
    std::ranges::stable_sort(marked, {}, [&](Index at) { return -std::abs(array.entries[at]); });
    Supports expected;
    for (std::size_t factor = 0; factor < k.size(); ++factor) {
      Vector marks = Vector::Zero(shape[factor]);
      Vector earliest = marks;
      for (Index rank = count - 1; rank >= 0; --rank) {
        for (std::size_t mode = factor; mode < shape.size(); mode += k.size()) {
          ++marks[array.cell(marked[rank])[mode]];
          earliest[array.cell(marked[rank])[mode]] = static_cast<double>(count - rank);
        }
      }
      expected.push_back(plain_highest((count + 1) * marks + earliest, k[factor]));
    }
    expect_supports(array, {.k = k, .method = Method::entrywise_thresholding}, expected);
  }
}

TEST(Baselines, PowerEndsAtAFixedPointOfTheTruncatedStep) {
  for (const std::vector<Index>& k : {std::vector<Index>{4}, std::vector<Index>{3, 4, 5}}) {
    const Array array = Array::gaussian({14, 14, 14}, 2);
    const Array contracted = k.size() == 1 ? plain_symmetrised(array) : array;
    const Component found =
        one_component(array.view(), {.k = k, .method = Method::power, .restarts = 300});
    for (std::size_t factor = 0; factor < k.size(); ++factor) {
      std::vector<Factor> modes = found.modes;
      modes.resize(3, found.modes[0]);
      Vector slope(14);
      for (Index index = 0; index < 14; ++index) {
        modes[factor] = {{index}, {1}};
        slope[index] = contracted.value(modes);
      }
      const Factor& mode = found.modes[factor];
      EXPECT_EQ(plain_top(slope, k[factor])[0], mode.support);
      for (std::size_t at = 0; at < mode.support.size(); ++at)
        EXPECT_NEAR(slope[mode.support[at]], found.strength * mode.weights[at], 1e-4);
    }
    const Component single =
        one_component(array.view(), {.k = k, .method = Method::power, .restarts = 1});
    EXPECT_LT(single.strength, found.strength);
  }
}

TEST(Baselines, PowerReachesAndSdpBoundsTheBestOfEverySupport) {
  for (const Index k : {1, 2, 4, 12}) {
    const Array array = Array::gaussian({12, 12}, k);
    const Matrix symmetric = plain_reshaped(plain_symmetrised(array).entries, 12);
    for (const Sign sign : signs_at(array.shape)) {
      const double best = plain_best_block(symmetric, k, sign);
      const Component power = one_component(
          array.view(), {.k = {k}, .method = Method::power, .sign = sign, .restarts = 500});
      EXPECT_NEAR(std::abs(power.strength), best, 1e-7);
      RecoverOptions options{.k = {k}, .method = Method::sdp, .sign = sign};
      const double bound = one_component(array.view(), options).upper_bound.value();
      EXPECT_GE(bound, best);
      // The relaxation is exact at both ends.
      EXPECT_LE(bound, best * (k == 1 || k == 12 ? 1.001 : 1.25));
      options.control.time_limit = 1e-9;
      EXPECT_GE(one_component(array.view(), options).upper_bound.value(), best);
    }
  }
}

TEST(Baselines, SdpAgreesWithAPlainSolver) {
  // Alternating directions, with whole decompositions, and bisection for both projections.
  constexpr Index side = 16;
  constexpr Index k = 4;
  const Array array = Array::gaussian({side, side}, 11);
  const Matrix symmetric = plain_reshaped(plain_symmetrised(array).entries, side);
  const auto above_level = [](const Eigen::ArrayXXd& values, double total, double low) {
    for (int power = 10; power > -40; --power) {
      const double higher = low + std::ldexp(1, power);
      if ((values - higher).max(0).sum() >= total) low = higher;
    }
    return Eigen::ArrayXXd((values - low).max(0));
  };
  Matrix sparse = Matrix::Zero(side, side);
  Matrix dual = sparse;
  for (int step = 0; step < 1500; ++step) {
    const auto [values, vectors] = eigenpairs(sparse - dual + (symmetric / 10));
    const Vector kept = above_level(values, 1, -1000);
    dual += outer_products(vectors * kept.asDiagonal(), vectors);
    sparse = dual.array().sign() * above_level(dual.array().abs(), k, 0);
    dual -= sparse;
  }
  const double value = sparse.cwiseProduct(symmetric).sum();
  const Component found =
      one_component(array.view(), {.k = {k}, .method = Method::sdp, .sign = Sign::positive});
  EXPECT_NEAR(found.upper_bound.value(), value, 3e-4 * value);
  EXPECT_EQ(supports(found.modes), plain_top(plain_eigenvector(sparse, Sign::positive), k));
}

TEST(Baselines, SosBoundsAGridOnTheSphereClosely) {
  constexpr int steps = 120;
  for (const Shape& shape : {Shape(2, 9), Shape(3, 7), Shape(4, 3), Shape(4, 6)}) {
    const Array array = Array::gaussian(shape, 21);
    for (const Sign sign : signs_at(shape)) {
      RecoverOptions options{.k = {3}, .method = Method::sos, .sign = sign};
      const auto best_on_grid = [&](const std::vector<Index>& support) {
        double best = -1e300;
        for (int point = 0; point < steps * steps; ++point) {
          const std::div_t place = std::div(point, steps);
          const double tilt = std::numbers::pi * place.quot / steps;
          const double turn = std::numbers::pi * place.rem / steps;
          const double value = array.value({{support,
                                             {std::cos(tilt), std::sin(tilt) * std::cos(turn),
                                              std::sin(tilt) * std::sin(turn)}}});
          if (sign != Sign::negative) best = std::max(best, value);
          if (sign != Sign::positive) best = std::max(best, -value);
        }
        return best;
      };
      const Component found = one_component(array.view(), options);
      const double best = best_on_grid(found.modes[0].support);
      EXPECT_GE(std::abs(found.strength), best - 1e-9);
      EXPECT_GE(found.upper_bound.value(), std::abs(found.strength));
      EXPECT_LE(found.upper_bound.value(), 1.02 * best);
      options.control.time_limit = 1e-9;
      const Component hurried = one_component(array.view(), options);
      EXPECT_GE(hurried.upper_bound.value(), best_on_grid(hurried.modes[0].support));
    }
  }
}

}  // namespace
}  // namespace planted::testing
