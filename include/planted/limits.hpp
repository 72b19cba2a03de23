#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planted/recover.hpp"

// What can be found in Y = snr x (x) ... (x) x + W, for a unit vector x with k non-zeros among n,
// and independent standard normal entries in W. Every strength here is in units of the noise.
namespace planted {

/// The law of x. Its non-zeros are 1 / sqrt k in magnitude, with random signs.
enum class Prior {
  exact,      ///< There are k of them.
  bernoulli,  ///< Each entry is one with chance k / n.
};

constexpr std::array<std::string_view, 2> names(Prior /*tag*/) { return {"exact", "bernoulli"}; }

struct LimitsOptions {
  Index n = 0;                     ///< Required; 1 <= n <= 1e12.
  int order = 0;                   ///< Required; 2 to 6.
  Index k = 0;                     ///< Required; 1 <= k <= n.
  std::optional<double> snr = {};  ///< A strength to judge; at least 0.

  std::optional<int> degree = {};  ///< Of the low-degree norm; if absent, ln n rounded up, or 2.
  Prior prior = Prior::exact;      ///< Of the low-degree norm.

  // As in RecoverOptions, for the predictor.
  Contraction contraction = Contraction::symmetric;
  bool split = true;

  // For Theorems 1 and 2.
  double flatness = 1;  ///< A >= 1: every weight has 1/A <= sqrt(k) |weight| <= A.
  int spikes = 1;       ///< With disjoint supports.
  double ratio = 1;     ///< The strongest spike's strength over the weakest's; at least 1.

  Control control = {};
};

/// By Fano's inequality, for finding the whole support by any method.
struct FanoBound {
  double snr_50 = 0;                   ///< Less cannot succeed half the time.
  double snr_90 = 0;                   ///< Less cannot succeed nine times in ten.
  std::optional<double> success = {};  ///< The most that is possible at the given strength.
};

/// The squared norm of the likelihood ratio's projection on polynomials is 1 + advantage.
struct LowDegreeBound {
  int degree = 0;                            ///< Below the options' if the job was cut short.
  std::optional<double> log_advantage = {};  ///< At the given strength; -infinity if it is zero.
  /// The strength at which the advantage is 1; infinite for degree 1 at odd order.
  double threshold = 0;
  /// Theorem 3's closed form, as restored, which is loose. It needs degree <= 2 n / order.
  std::optional<double> theorem_3 = {};
};

/// Strengths that suffice for success 99 times in 100. A rate hides a constant factor.
struct Guarantees {
  double theorem_1_rate = 0;      ///< As restored.
  double theorem_1_explicit = 0;  ///< With a derived constant, which is not the paper's.
  double theorem_2_rate = 0;      ///< As restored, for the weakest spike.
  double theorem_2_epsilon = 0;   ///< The largest that the ratio allows.
};

/// Brute force at one t. Success is finding the whole support of one flat spike.
struct BruteForceForecast {
  Index t = 0;
  double snr_50 = 0;  ///< Predicted to succeed half the time, if the strength's sign is known.
  double snr_90 = 0;  ///< Likewise nine times in ten.
  double snr_90_any_sign = 0;          ///< The same for Sign::any. It differs at even order only.
  std::optional<double> success = {};  ///< Predicted at the given strength, for Sign::any.
  bool checked = false;                ///< The predictor's accuracy is established at this t.
  Guarantees guarantees = {};
  double log10_candidates = 0;
  double log10_seconds = 0;  ///< For one search per spike, extrapolated from a short real one.
};

struct LimitsResult {
  Status status = Status::done;
  LimitsOptions settings;  ///< As used: the degree is decided.
  /// Niles-Weed and Zadik's all-or-nothing strength, as restored. It is asymptotic, for k << n.
  double information_limit = 0;
  FanoBound fano = {};
  LowDegreeBound low_degree = {};
  /// Ascending: every t up to 16, a few larger ones, k and `cheapest_t`.
  std::vector<BruteForceForecast> brute_force = {};
  /// The least t predicted to succeed nine times in ten at the given strength, for Sign::any.
  std::optional<Index> cheapest_t = {};
  double bytes = 0;  ///< That brute force needs, with the array in float32.
  double installed_bytes = 0;
  double seconds = 0;
};

/// Throws InputError.
[[nodiscard]] LimitsResult limits(const LimitsOptions& options);

/// The JSON document of docs/limits.md.
[[nodiscard]] std::string to_json(const LimitsResult& result);

}  // namespace planted
