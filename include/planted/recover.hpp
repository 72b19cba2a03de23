#pragma once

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
};

/// The sign of the strength. Only the symmetric model at even order can tell the two apart.
enum class Sign { any, positive, negative };

/// How brute force turns its t-sparse vector into a score for every index.
enum class Contraction {
  symmetric,  ///< Averages over which mode is left free, for sqrt(order) times less noise.
  last,       ///< Leaves the last mode free, as published.
};

struct RecoverOptions {
  /// Indices kept per mode: one number for all modes, or one each. Required; 1 <= k <= size.
  std::vector<Index> k = {};
  Model model = Model::automatic;
  Method method = Method::beam;
  int components = 1;
  Sign sign = Sign::any;
  /// Standard deviation of the noise in an unsymmetrised entry; estimated when absent.
  std::optional<double> sigma = {};
  std::uint64_t seed = 0;

  /// Beam only. Multiplies the work spent before settling for the best component seen.
  double effort = 1;

  /// Brute force only. Size of the vectors searched, given like k; 1 <= t <= k, and 1 if empty.
  std::vector<Index> t = {};
  /// Brute force only. Search one noisy copy of the data, and read the support from another.
  bool split = true;
  /// Brute force only. Symmetric data always uses Contraction::symmetric.
  Contraction contraction = Contraction::symmetric;

  Control control = {};
};

/// Brute force's maximiser v.
struct Search {
  std::vector<Factor> modes;    ///< Weights are the signs, +1 or -1.
  double value = 0;             ///< <Y, v^p> for unit v, on the unsplit data.
  bool exact = false;           ///< Every candidate was scored, or ruled out by a valid bound.
  double log10_candidates = 0;  ///< Size of the space searched.
};

struct Component : Spike {
  std::optional<Search> search;  ///< Brute force only.
};

struct RecoverResult {
  Status status = Status::done;
  /// In the order found. A beam component's strength is measured after subtracting those before it.
  std::vector<Component> components;
  Shape shape;
  /// The options as used: the model is decided, and k and t have one entry per factor.
  RecoverOptions settings;
  double sigma = 0;  ///< Given or estimated. The estimate is 0 when most entries are.
  double seconds = 0;
};

/// Finds sparse rank-one components in an array of order 2 to 6. Throws InputError.
[[nodiscard]] RecoverResult recover(const TensorView& tensor, const RecoverOptions& options);

}  // namespace planted
