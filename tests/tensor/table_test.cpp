#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "spike/power.hpp"
#include "spike/walk.hpp"
#include "support/arrays.hpp"
#include "tensor/general_table.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted::testing {
namespace {

/// Walks at random, back as well as forth, and checks every gain against two plain contractions.
void check_walk(const Table& table, const Array& array, double error_per_cell,
                double half_step = 0) {
  std::mt19937_64 random(array.entries.size());
  Walk walk(table);
  const auto taken = [&](int factor, Index index) {
    return std::ranges::any_of(walk.path(), [&](const Pick& pick) {
      return pick.factor == factor && pick.index == index;
    });
  };
  const auto value = [&] { return array.value(signed_factors(walk.path(), table.factors())); };
  for (int step = 0; step < 24; ++step) {
    if (walk.depth() > table.factors() + 3) walk.truncate(table.factors());
    const int factor = step % table.factors();
    const Pick pick{factor, random() % 2 == 0 ? 1 : -1,
                    static_cast<Index>(random() % array.shape[factor])};
    if (taken(factor, pick.index)) continue;
    const double gain = walk.extensions(factor).gain(pick.index, pick.sign) / table.scale();
    const double before = value();
    walk.push(pick);
    const double cells = std::pow(table.factors() == 1 ? walk.depth() : 2, array.shape.size());
    EXPECT_NEAR(gain, value() - before, half_step + (error_per_cell * std::sqrt(cells)))
        << "step " << step;
  }
}

/// Checks the gradient at fixed weights against contractions with unit vectors.
void check_gradient(const Gradient& gradient, const Array& array, int factors, double error) {
  const auto order = std::ssize(array.shape);
  std::vector<Factor> point;
  for (const Index size : array.shape) {
    point.push_back(size < 3 ? Factor{{0}, {1}} : Factor{{0, 1, size - 1}, {0.6, -0.48, 0.64}});
  }
  for (int factor = 0; factor < factors; ++factor) {
    const auto slope = gradient(std::span(point).first(factors), factor, {});
    for (Index index = 0; index < array.shape[factor]; ++index) {
      double expected = 0;
      for (Index mode = factor; mode < (factors == 1 ? order : factor + 1); ++mode) {
        std::vector<Factor> probe = point;
        probe[mode] = {{index}, {1}};
        expected += array.value(probe) / static_cast<double>(factors == 1 ? order : 1);
      }
      EXPECT_NEAR(slope[index], expected, error) << "factor " << factor << " index " << index;
    }
  }
}

/// In every storage, plain and with a spike subtracted.
void for_each_residual(const Shape& shape,
                       const std::function<void(const Residual&, const Array&, Monitor&)>& check) {
  SCOPED_TRACE(describe(shape));
  Monitor monitor({});
  const Array array = Array::gaussian(shape, 5);
  Spike spike{.strength = 3, .modes = {}};
  for (const Index size : shape) {
    spike.modes.push_back(size == 1 ? Factor{{0}, {1}} : Factor{{0, size - 1}, {0.8, -0.6}});
  }
  Array deflated = array;
  deflated.add({-spike.strength, spike.modes});
  for (const auto& [precision, layout] :
       {std::pair(Precision::float32, Layout::c), {Precision::float64, Layout::fortran}}) {
    const Tensor stored = array.stored(precision, layout);
    on_every_instruction_set([&] {
      Residual residual(stored.view);
      residual.measure(monitor);
      check(residual, array, monitor);
      residual.subtract(spike);
      residual.measure(monitor);
      check(residual, deflated, monitor);
    });
  }
}

TEST(SymmetricTable, AgreesWithPlainContractions) {
  for (const Shape& shape : {Shape(2, 301), Shape(3, 75), Shape(3, 1), Shape(4, 13), Shape(4, 34),
                             Shape(5, 7), Shape(6, 5)}) {
    for_each_residual(shape, [](const Residual& residual, const Array& array, Monitor& monitor) {
      const SymmetricTable floats(residual, nullptr, monitor);
      check_walk(floats, array, 1e-5);
      check_gradient(gradient_of(floats), array, 1, 1e-5);
      const SymmetricTable bytes(residual, monitor);
      check_walk(bytes, array, 0.15, 0.5 / bytes.scale());
      check_gradient(gradient_of(bytes), array, 1, 0.15);
      check_gradient(gradient_of(residual), array, 1, 1e-12);
    });
  }
}

TEST(GeneralTable, AgreesWithPlainContractions) {
  for (const Shape& shape : {Shape{300, 270}, Shape{35, 17, 40}, Shape{1, 9, 1},
                             Shape{3, 18, 2, 19}, Shape{4, 3, 5, 2, 6}, Shape{3, 4, 3, 2, 3, 5}}) {
    for_each_residual(shape, [](const Residual& residual, const Array& array, Monitor& monitor) {
      const GeneralTable bytes(residual, monitor);
      check_walk(bytes, array, 0.08);
      check_gradient(gradient_of(bytes), array, residual.order(), 0.08);
      check_gradient(gradient_of(residual), array, residual.order(), 1e-12);
    });
  }
}

TEST(Fibres, LongSignedSumsDoNotOverflow) {
  const Fibres fibres = Fibres::allocate<std::int8_t>(1, 70);
  std::fill_n(fibres.row<std::int8_t>(0), 70, 127);
  on_every_instruction_set([&] {
    for (const int count : {256, 257, 1000}) {
      std::vector<float> sum = padded_vector(70);
      fibres.add_signed_rows(std::vector(count, WeightedRow{0, -1}), nullptr, 0, sum.data());
      EXPECT_EQ(sum[0], -127 * count);
      EXPECT_EQ(sum[69], -127 * count);
    }
  });
}

TEST(Fibres, GramProductMatchesTheDefinition) {
  constexpr Index rows = 41;
  constexpr Index length = 37;
  const Fibres fibres = Fibres::allocate<std::int8_t>(rows, length);
  const Array vector = Array::gaussian({length}, 1);
  std::vector<double> expected(length);
  for (Index row = 0; row < rows; ++row) {
    const std::span entries(fibres.row<std::int8_t>(row), length);
    double along = 0;
    for (Index at = 0; at < length; ++at) {
      entries[at] = static_cast<std::int8_t>((((row * 7) + (at * at)) % 19) - 9);
      along += entries[at] * vector.entries[at];
    }
    for (Index at = 0; at < length && row >= 2; ++at) expected[at] += along * entries[at];
  }
  on_every_instruction_set([&] {
    const std::vector<double> product = fibres.multiply_gram(2, vector.entries);
    for (Index at = 0; at < length; ++at) EXPECT_NEAR(product[at], expected[at], 0.05);
  });
}

TEST(Geometry, OffsetsPassThirtyTwoBits) {
  const Geometry geometry({100000, 100000, 3}, Layout::c);
  const Cell last{99999, 99999, 2};
  EXPECT_EQ(geometry.offset(last), 29'999'999'999);
  EXPECT_EQ(geometry.cell(29'999'999'999), last);
  // C(100002, 3) multisets of three.
  EXPECT_EQ(Multisets(100000, 3).count(3), 166'671'666'700'000);
}

}  // namespace
}  // namespace planted::testing
