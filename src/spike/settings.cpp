#include "spike/settings.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/require.hpp"
#include "planted/documents.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

void settle_modes(std::string_view name, std::vector<Index>& modes, Index order) {
  if (std::ranges::count(modes, all_indices) > 0) modes = every_index(order);
  for (const Index mode : modes) {
    require(mode >= 0 && mode < order, "{} names mode {}, but the modes are 0 to {}", name, mode,
            order - 1);
  }
  std::ranges::sort(modes);
  modes.erase(std::ranges::unique(modes).begin(), modes.end());
}

/// As messages call it.
std::string title_of(Method method) {
  if (method == Method::beam) return "the beam";
  if (method == Method::brute_force) return "brute force";
  return fmt::format("the {} method", name_of(method));
}

void check_beam_options(const RecoverOptions& options) {
  constexpr double most_effort = 1000;
  if (options.method == Method::beam) {
    require(options.effort > 0 && options.effort <= most_effort,
            "effort is {}; it must be above 0 and at most {}", options.effort, most_effort);
    return;
  }
  const std::string title = title_of(options.method);
  require(!options.k.empty(), "{} needs k, the number of indices to keep per mode", title);
  require(options.effort == 1, "effort belongs to the beam, not {}", title);
  require(options.nonnegative.empty(), "non-negative modes belong to the beam, not {}", title);
  require(options.test != SignificanceTest::permutation,
          "the permutation test belongs to the beam, not {}", title);
}

void check_brute_force_options(const RecoverOptions& options) {
  const bool holdout = options.test == SignificanceTest::holdout;
  if (options.method != Method::brute_force) {
    const std::string title = title_of(options.method);
    require(options.t.empty() && !options.choose_t && !options.snr && options.split &&
                options.contraction == Contraction::symmetric,
            "t, snr, the split and the contraction belong to the brute-force method, not {}",
            title);
    require(!holdout || options.method == Method::beam,
            "the hold-out test belongs to the beam and brute force, not {}", title);
    return;
  }
  require(!holdout || options.split, "brute force's hold-out test needs the split");
  require(!options.choose_t || options.t.empty(), "t is given as {}, so it cannot also be chosen",
          fmt::join(options.t, ","));
  require(!options.snr || options.choose_t, "snr serves only to choose t, so t must be auto");
  require(!options.snr || (*options.snr > 0 && std::isfinite(*options.snr)),
          "snr is {}; it must be above 0 and finite", options.snr.value_or(0));
}

void check_baseline_options(const RecoverOptions& options) {
  constexpr int most_restarts = 10'000'000;
  const std::string title = title_of(options.method);
  require(!options.restarts || options.method == Method::power,
          "restarts belong to the power method, not {}", title);
  require(!options.shrinkage || options.method == Method::covariance_thresholding,
          "shrinkage belongs to the covariance-thresholding method, not {}", title);
  const int restarts = options.restarts.value_or(1);
  require(restarts >= 1 && restarts <= most_restarts, "restarts is {}; it must be between 1 and {}",
          restarts, most_restarts);
  const double shrinkage = options.shrinkage.value_or(0);
  require(shrinkage >= 0 && std::isfinite(shrinkage),
          "shrinkage is {}; it must be at least 0 and finite", shrinkage);
}

void check_test(const RecoverOptions& options) {
  constexpr int most_permutations = 1'000'000;
  require(options.alpha > 0 && options.alpha < 1, "alpha is {}; it must be above 0 and below 1",
          options.alpha);
  if (options.test != SignificanceTest::permutation) {
    require(options.permutations == RecoverOptions().permutations,
            "the number of permutations belongs to the permutation test");
    return;
  }
  require(options.permutations >= 1 && options.permutations <= most_permutations,
          "permutations is {}; it must be between 1 and {}", options.permutations,
          most_permutations);
  require(options.components || 1.0 / (options.permutations + 1) <= options.alpha,
          "{} permutations can give no p-value as low as alpha, {}", options.permutations,
          options.alpha);
}

}  // namespace

void settle_common(const Shape& shape, RecoverOptions& options) {
  constexpr int most_components = 10000;
  options.control.on_progress = {};
  const int components = options.components.value_or(1);
  require(components >= 1 && components <= most_components,
          "components is {}; it must be between 1 and {}", components, most_components);
  require(!options.sigma || (*options.sigma > 0 && *options.sigma <= 1e280),
          "sigma is {}; it must be above 0 and at most 1e280", options.sigma.value_or(0));
  check_beam_options(options);
  check_brute_force_options(options);
  check_baseline_options(options);
  check_test(options);
  settle_modes("nonnegative", options.nonnegative, std::ssize(shape));
  settle_modes("center", options.center, std::ssize(shape));
  settle_modes("scale", options.scale, std::ssize(shape));
}

bool is_significant(const Significance& significance, const RecoverOptions& options) {
  // A permutation test's p-value can equal alpha.
  return significance.log_p_value <= std::log(options.alpha) + 1e-12;
}

}  // namespace planted
