#pragma once

#include <optional>

#include "detect/normal_cube.hpp"
#include "detect/prior_vectors.hpp"
#include "planted/detect.hpp"
#include "spike/problem.hpp"

namespace planted {

/// The likelihood ratio's projection on the polynomials of a degree, less 1. It is ranked among its
/// values on arrays of noise, with the same vectors from the prior, so sampling them costs power
/// and not validity.
class PolynomialTest {
 public:
  /// For the symmetric model. At odd order the degree is at least 2.
  PolynomialTest(const SpikeProblem& problem, const DetectOptions& options);

  /// It is quick, and sampling at most doubles its variance.
  [[nodiscard]] bool worthwhile() const;

  /// Nothing if the monitor stops it. Throws InputError.
  [[nodiscard]] std::optional<TestOutcome> run(const NormalCube& cube, Monitor& monitor) const;

 private:
  SpikeProblem problem_;
  const DetectOptions* options_;
  PriorVectors vectors_;
  TestPolynomial polynomial_;
};

}  // namespace planted
