#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planted/limits.hpp"
#include "planted/recover.hpp"

// Whether an array holds a spike at all. The null is that of `recover`: independent entries.
namespace planted {

struct RecoverInput;

enum class DetectionTest {
  recovery,    ///< The best component that the beam finds, weighed by a union bound.
  degree_1,    ///< The best linear function of a cube of even order; for a matrix, its trace.
  degree_2,    ///< The squared length of the partial trace of a cube of odd order.
  polynomial,  ///< The best polynomial of a given degree, for a cube and a given k.
};

constexpr std::array<std::string_view, 4> names(DetectionTest /*tag*/) {
  return {"recovery", "degree-1", "degree-2", "polynomial"};
}

struct DetectOptions {
  /// If empty, all that apply, but for a polynomial that sampling would leave mostly noise.
  std::vector<DetectionTest> tests = {};
  double alpha = 0.05;  ///< A spike is detected if the overall p-value is at most this.

  // As in RecoverOptions.
  std::vector<Index> k = {};
  Model model = Model::automatic;
  Sign sign = Sign::any;
  std::optional<double> sigma = {};
  double effort = 1;
  std::vector<Index> center = {};
  std::vector<Index> scale = {};

  // The polynomial. These change its power, and never its level.
  int degree = 4;  ///< 1 to 20.
  /// The strength, over sigma, that it is best for. If absent, the threshold of its degree.
  std::optional<double> snr = {};
  Prior prior = Prior::exact;
  /// Draws from the prior. The mean is exact if the prior has no more vectors than this. If absent,
  /// as many as take a fraction of a second.
  std::optional<Index> samples = {};
  int simulations = 199;  ///< Arrays of noise; the p-value is at least 1 / (simulations + 1).

  std::uint64_t seed = 0;
  Control control = {};
};

/// The polynomial that a test used.
struct TestPolynomial {
  double snr = 0;
  double log_advantage = 0;  ///< The exact polynomial's null variance, and its planted mean.
  Index vectors = 0;         ///< That the mean over the prior took.
  bool exact = false;        ///< They are all that there are.
};

struct TestOutcome {
  DetectionTest test = DetectionTest::recovery;
  /// The component's strength, a normal score, a chi-square, or the polynomial's value.
  double statistic = 0;
  Significance significance = {};
  std::optional<TestPolynomial> polynomial = {};
};

struct SkippedTest {
  DetectionTest test;
  std::string reason;
};

struct DetectResult {
  Status status = Status::done;
  Shape shape;
  DetectOptions settings;
  std::vector<TestOutcome> tests = {};
  std::vector<SkippedTest> skipped = {};
  /// The least p-value times the number of tests that applied, including any that were cut short.
  Significance overall = {};
  bool detected = false;
  double seconds = 0;
};

/// For an array of order 2 to 6, in which NaN is a missing entry. Throws InputError, also if none
/// of the tests applies.
[[nodiscard]] DetectResult detect(const TensorView& tensor, const DetectOptions& options = {});

/// For what read_recover_input() gives. Only the recovery test takes lists and hypergraphs.
[[nodiscard]] DetectResult detect(const RecoverInput& input, const DetectOptions& options = {});

/// The JSON document of docs/detection.md.
[[nodiscard]] std::string to_json(const DetectResult& result, double read_seconds = 0);

}  // namespace planted
