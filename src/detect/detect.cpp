#include "planted/detect.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "detect/best_polynomial.hpp"
#include "detect/hermite_kernel.hpp"
#include "detect/traces.hpp"
#include "planted/coordinate_files.hpp"
#include "planted/documents.hpp"
#include "spike/settings.hpp"
#include "tensor/preprocess.hpp"

namespace planted {
namespace {

RecoverOptions recovery_options(const DetectOptions& options) {
  return {.k = options.k,
          .model = options.model,
          .components = 1,
          .sign = options.sign,
          .sigma = options.sigma,
          .seed = options.seed,
          .effort = options.effort,
          .alpha = options.alpha,
          .center = options.center,
          .scale = options.scale,
          .control = options.control};
}

void check_detect_options(const Shape& shape, const DetectOptions& options) {
  RecoverOptions shared = recovery_options(options);
  settle_common(shape, shared);
  require(options.degree >= 1 && options.degree <= most_test_degree,
          "the degree is {}; it must be between 1 and {}", options.degree, most_test_degree);
  require(!options.snr || (*options.snr >= 1e-3 && *options.snr <= 1e6),
          "snr is {}; it must be between 0.001 and 1e6", options.snr.value_or(0));
  require(!options.samples || (*options.samples >= 1 && *options.samples <= 4'000'000'000),
          "samples is {}; it must be between 1 and 4e9", options.samples.value_or(0));
  require(options.simulations >= 1 && options.simulations <= 10'000'000,
          "simulations is {}; it must be between 1 and 1e7", options.simulations);
}

/// Decides which tests apply before it runs any, so that their number does not depend on them.
class Detector {
 public:
  using Search = std::function<RecoverResult(const RecoverOptions&)>;

  Detector(const Shape& shape, const DetectOptions& options)
      : options_(&options),
        monitor_(options.control),
        result_{.shape = shape, .settings = options} {
    result_.settings.control.on_progress = {};
    check_detect_options(shape, options);
  }

  /// For data that only the search can read.
  DetectResult run(const Search& search) {
    plan([](DetectionTest /*test*/) { return "it needs a dense array"; });
    run_recovery(search);
    return finish();
  }

  DetectResult run(const TensorView& tensor) {
    with_threads(options_->control.threads, [&] {
      try {
        run_dense(tensor);
      } catch (const Cancelled&) {
        result_.status = Status::cancelled;
      }
    });
    return finish();
  }

 private:
  void run_dense(const TensorView& tensor) {
    problem_ = make_problem(tensor.shape, options_->k.empty() ? std::vector<Index>{1} : options_->k,
                            options_->model);
    require(options_->sign != Sign::negative || problem_.strength_has_sign(),
            "only the symmetric model at even order has negative strengths");
    if (options_->sign != Sign::any) problem_.sign = options_->sign == Sign::positive ? 1 : -1;
    monitor_.begin_stage("reading");
    const std::optional<Tensor> rest =
        options_->sigma ? std::nullopt : without_odd_diagonal(tensor, monitor_);
    if (rest) cube_ = "the diagonal is unlike the other entries, and is taken as missing";
    plan([&](DetectionTest test) { return obstacle(test, tensor); });

    if (planned(DetectionTest::degree_1))
      result_.tests.push_back(degree_1_test(cube(), *options_, monitor_));
    if (planned(DetectionTest::degree_2))
      result_.tests.push_back(degree_2_test(cube(), *options_, monitor_));
    run_recovery([&](const auto& options) { return recover(rest ? rest->view : tensor, options); });
    if (!planned(DetectionTest::polynomial)) return;
    if (auto outcome = PolynomialTest(problem_, *options_).run(cube(), monitor_))
      result_.tests.push_back(*outcome);
  }

  /// Why a test other than recovery does not apply; empty if it does.
  std::string obstacle(DetectionTest test, const TensorView& tensor) {
    const bool even = problem_.order % 2 == 0;
    if (!problem_.symmetric()) return "it needs a cube, and the symmetric model";
    if (problem_.sizes[0] == 1) return "it needs more than one entry";
    if (!options_->center.empty() || !options_->scale.empty())
      return "centring or scaling changes its null law";
    if (test == DetectionTest::degree_1 && !even) return "it needs an even order";
    if (test == DetectionTest::degree_2 && even) return "it needs an odd order";
    if (test == DetectionTest::polynomial) {
      if (options_->k.empty()) return "it needs k";
      if (!even && options_->degree == 1) return "at an odd order it needs degree 2 or more";
      if (options_->tests.empty() && !PolynomialTest(problem_, *options_).worthwhile())
        return "at this size it is weak or slow, so it runs only if named";
    }
    if (!cube_) cube_ = NormalCube::of(tensor, options_->sigma, monitor_);
    const auto* reason = std::get_if<std::string>(&*cube_);
    return reason == nullptr ? "" : *reason;
  }

  void plan(const std::function<std::string(DetectionTest)>& obstacle_to) {
    for (std::size_t number = 0; number < names(DetectionTest{}).size(); ++number) {
      const auto test = static_cast<DetectionTest>(number);
      if (!options_->tests.empty() && std::ranges::count(options_->tests, test) == 0) continue;
      const std::string reason = test == DetectionTest::recovery ? "" : obstacle_to(test);
      reason.empty() ? planned_.push_back(test) : result_.skipped.push_back({test, reason});
    }
    if (!planned_.empty()) return;
    reject("the {} test does not apply: {}", name_of(result_.skipped[0].test),
           result_.skipped[0].reason);
  }

  [[nodiscard]] bool planned(DetectionTest test) const {
    return std::ranges::count(planned_, test) > 0;
  }
  [[nodiscard]] const NormalCube& cube() const { return std::get<NormalCube>(cube_.value()); }

  /// The bound holds however short the search was.
  void run_recovery(const Search& search) {
    if (!planned(DetectionTest::recovery)) return;
    RecoverOptions options = recovery_options(*options_);
    options.control.time_limit = std::max(1e-9, options.control.time_limit - monitor_.seconds());
    const RecoverResult found = search(options);
    result_.status = found.status;
    TestOutcome outcome{.significance = found.next.value_or(Significance{})};
    if (!found.components.empty()) {
      outcome.statistic = found.components[0].strength;
      outcome.significance = found.components[0].significance;
    }
    if (!found.components.empty() || found.status == Status::done)
      result_.tests.insert(result_.tests.begin(), outcome);
  }

  DetectResult finish() {
    for (const DetectionTest test : planned_) {
      if (std::ranges::count(result_.tests, test, &TestOutcome::test) == 0)
        result_.skipped.push_back({test, "it was stopped"});
    }
    if (!result_.tests.empty()) {
      Significance& overall = result_.overall;
      overall = std::ranges::min(result_.tests, {}, [](const TestOutcome& outcome) {
                  return outcome.significance.log_p_value;
                }).significance;
      overall.log_p_value = std::min(0.0, overall.log_p_value + std::log(planned_.size()));
      for (const TestOutcome& outcome : result_.tests)
        overall.proved &= outcome.significance.proved;
    }
    result_.detected = is_significant(result_.overall, recovery_options(*options_));
    result_.status = std::max(result_.status, monitor_.status());
    result_.seconds = monitor_.seconds();
    return result_;
  }

  const DetectOptions* options_;
  Monitor monitor_;
  DetectResult result_;
  SpikeProblem problem_;
  std::optional<std::variant<NormalCube, std::string>> cube_;  ///< Read once a test needs it.
  std::vector<DetectionTest> planned_;
};

}  // namespace

DetectResult detect(const TensorView& tensor, const DetectOptions& options) {
  return Detector(tensor.shape, options).run(tensor);
}

DetectResult detect(const RecoverInput& input, const DetectOptions& options) {
  const auto* dense = std::get_if<Tensor>(&input.data);
  if (dense != nullptr && options.model != Model::hypergraph) return detect(dense->view, options);
  return Detector(input.shape(), options).run([&](const RecoverOptions& recovery) {
    return recover(input, recovery);
  });
}

}  // namespace planted
