#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "planted/control.hpp"
#include "planted/spike.hpp"
#include "planted/tensor.hpp"

namespace planted {

/// Progress::stage during brute force's search, the only stage that can take hours.
inline constexpr std::string_view exact_search_stage = "exact search";

enum class Method {
  beam,         ///< Keeps the best sparse vectors of every size. A heuristic; finds weaker signals.
  brute_force,  ///< Choo and d'Orsi's Algorithms 1 to 3: an exact search over t-sparse vectors.
  // The baselines, which docs/baselines.md defines.
  spectral,
  unfolding,
  partial_trace,
  power,
  diagonal_thresholding,
  covariance_thresholding,
  entrywise_thresholding,
  sdp,
  sos,
};

/// The sign of the strength. Only the symmetric model at even order can tell the two apart.
enum class Sign { any, positive, negative };

/// How brute force turns its t-sparse vector into a score for every index.
enum class Contraction {
  symmetric,  ///< Averages over which mode is left free, for sqrt(order) times less noise.
  last,       ///< Leaves the last mode free, as published.
};

/// How a p-value accounts for the search.
enum class SignificanceTest {
  bound,        ///< A union bound over everything that could have been found.
  holdout,      ///< Searches one noisy copy of the data, and tests on another.
  permutation,  ///< Repeats the search on shuffled copies.
};

/// What a p-value takes the noise to be. Every null has independent entries.
enum class Null {
  gaussian,  ///< Gaussian, with one variance.
  ranks,     ///< Of any one law, once the slices are put on one scale.
  degrees,   ///< Non-zeros fall at random, at rates that follow each index's total.
};

struct RecoverOptions {
  /// Indices kept per mode: one number for all modes, or one each; 1 <= k <= size. If empty, they
  /// are chosen for each component.
  std::vector<Index> k = {};
  Model model = Model::automatic;
  Method method = Method::beam;
  /// So many are listed, whatever their p-values. If absent, the significant ones are.
  std::optional<int> components = {};
  Sign sign = Sign::any;
  /// Declares the noise Gaussian about zero, with this standard deviation in an unsymmetrised
  /// entry. If absent, its level and its kind are judged from the data.
  std::optional<double> sigma = {};
  std::uint64_t seed = 0;

  /// Beam only. Multiplies the work spent before settling for the best component seen.
  double effort = 1;

  /// Brute force only. Size of the vectors searched, given like k; 1 <= t <= k, and 1 if empty.
  std::vector<Index> t = {};
  /// Brute force only. In place of t: choose it by the predictor of `limits`.
  bool choose_t = false;
  /// For choose_t only. The strength expected, over sigma; t is then the cheapest that finds it.
  std::optional<double> snr = {};
  /// Brute force only. Search one noisy copy of the data, and read the support from another.
  bool split = true;
  /// Brute force only. Symmetric data always uses Contraction::symmetric.
  Contraction contraction = Contraction::symmetric;

  std::optional<int> restarts = {};  ///< Truncated power only. Random starts; at least 1.
  /// Covariance thresholding only. The constant that multiplies the shrinkage; at least 0.
  std::optional<double> shrinkage = {};

  double alpha = 0.05;  ///< A component is significant if its p-value is at most this.
  SignificanceTest test = SignificanceTest::bound;
  int permutations = 99;  ///< Shuffled copies, for that test; 1 / (permutations + 1) <= alpha.

  // Lists of modes, in which all_indices stands for every mode.
  std::vector<Index> nonnegative = {};  ///< Beam only. No weight in these is negative.
  std::vector<Index> center = {};       ///< Every fibre along these is first given mean zero.
  std::vector<Index> scale = {};        ///< Every slice of these is first given mean square one.

  Control control = {};
};

/// Brute force's maximiser v.
struct Search {
  std::vector<Factor> modes;    ///< Weights are the signs, +1 or -1.
  double value = 0;             ///< <Y, v^p> for unit v, on the unsplit data.
  bool exact = false;           ///< Every candidate was scored, or ruled out by a valid bound.
  double log10_candidates = 0;  ///< Size of the space searched.
};

struct Significance {
  double log_p_value = 0;  ///< Natural logarithm; at most 0.
  Null null = Null::gaussian;
  /// The p-value is a theorem under its null. Otherwise it is calibrated, by simulation.
  bool proved = false;

  [[nodiscard]] double p_value() const { return std::exp(log_p_value); }
};

struct Component : Spike {
  std::optional<Search> search = {};  ///< Brute force only.
  Significance significance = {};
  /// Of the observed sum of squares about the offset, beyond what the components before explain.
  double variance_share = 0;
  /// The SDP and sum-of-squares methods only: on the value of every unit vector that they relax.
  std::optional<double> upper_bound = {};
};

/// Why no further component is listed.
enum class Ending {
  count,            ///< The options gave the number.
  not_significant,  ///< The best further one could be noise.
  explained,        ///< Only rounding error is left, or no index is free.
  minor,            ///< What is left is not noise, but the next component explains little of it.
  limit,            ///< There are as many as are ever listed unasked.
  stopped,          ///< By the time limit, or by cancellation.
};

struct RecoverResult {
  Status status = Status::done;
  /// The beam lists the strongest first; brute force lists them in the order found.
  std::vector<Component> components;
  Shape shape;
  /// The options as used: the model is decided, and k and t, if given, have one entry per factor.
  RecoverOptions settings;
  double sigma = 0;  ///< Given or estimated. The estimate is 0 when most entries are equal.
  double seconds = 0;

  double offset = 0;          ///< A constant that is fitted beside the components.
  Index missing = 0;          ///< Entries that are NaN.
  bool model_chosen = false;  ///< The data decided the model, and not the options or the shape.
  /// Low-rank structure makes up much of a typical entry, so the fit is plain least squares.
  bool structured = false;
  /// The noise is irregular, so the fit evens out the slices' scales and draws outliers in.
  bool robust_fit = false;
  /// A square matrix had a diagonal unlike its other entries, and that was taken as missing.
  bool diagonal_ignored = false;
  Ending ending = Ending::count;
  std::optional<Significance> next = {};  ///< Of the best component that was left out.
};

/// Finds sparse rank-one components in an array of order 2 to 6, in which NaN is a missing entry.
/// Throws InputError.
[[nodiscard]] RecoverResult recover(const TensorView& tensor, const RecoverOptions& options = {});

}  // namespace planted
