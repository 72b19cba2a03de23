#pragma once

#include <algorithm>
#include <bitset>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "planted/recover.hpp"
#include "tensor/geometry.hpp"

namespace planted {

/// What a search maximises: merit(<Y, u_1 (x) ... (x) u_p>) over sparse unit vectors.
struct SpikeProblem {
  int order = 0;
  Shape sizes;           ///< Per factor: one in the symmetric model, else one per mode.
  std::vector<Index> k;  ///< Non-zeros per factor.
  int sign = 0;          ///< +1 or -1 to maximise sign * value, 0 to maximise |value|.
  std::bitset<max_order> nonnegative = {};  ///< The factors that may have no negative weight.

  [[nodiscard]] int factors() const { return static_cast<int>(sizes.size()); }
  [[nodiscard]] bool symmetric() const { return sizes.size() == 1; }
  [[nodiscard]] Model model() const { return symmetric() ? Model::symmetric : Model::general; }
  [[nodiscard]] int longest_factor() const {
    return static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  }
  [[nodiscard]] int modes_per_factor() const { return order / factors(); }
  /// Whether no change of sign in the factors can flip the value.
  [[nodiscard]] bool strength_has_sign() const { return symmetric() && order % 2 == 0; }
  /// The last factor whose weights may be negative, or -1.
  [[nodiscard]] int last_signed_factor() const {
    int factor = factors() - 1;
    while (factor >= 0 && nonnegative[factor]) --factor;
    return factor;
  }
  /// The same problem, with the sizes of these factors' supports as k.
  [[nodiscard]] SpikeProblem sized_like(std::span<const Factor> modes) const;

  [[nodiscard]] double merit(double value) const {
    return sign == 0 ? std::abs(value) : sign * value;
  }
  /// The sign to pursue from a start with this value.
  [[nodiscard]] int direction_for(double value) const {
    if (sign != 0) return sign;
    return value < 0 ? -1 : 1;
  }
  /// The signs by which a search must multiply the value.
  [[nodiscard]] std::vector<int> directions() const {
    return sign == 0 ? std::vector{1, -1} : std::vector{sign};
  }

  /// Cells in a block with these counts per factor.
  [[nodiscard]] double volume(const std::vector<Index>& counts) const;
  [[nodiscard]] double log_supports() const;
  /// Supports and sign patterns, up to the sign of each factor.
  [[nodiscard]] double log_candidates() const;
};

/// Decides the model and checks the shape and k. Throws InputError.
SpikeProblem make_problem(const Shape& shape, const std::vector<Index>& k, Model model);

/// Spreads one count, or a list, over the factors, and checks 1 <= count <= limit.
std::vector<Index> counts_per_factor(std::string_view name, const std::vector<Index>& counts,
                                     std::string_view limit_name, const std::vector<Index>& limits);

/// Fixes the signs that change nothing. Each factor's largest weight is made positive, except that
/// the last factor that may be negative takes the sign of the strength where it can.
void make_canonical(Spike& spike, const SpikeProblem& problem);

void negate(Factor& factor);

/// Replaces each weight by +1 or -1; zero counts as positive.
void keep_signs(std::vector<double>& weights);

void drop_negative(std::vector<double>& weights);

/// Scales to unit length without overflow. A zero vector, which has no direction, becomes flat.
void normalise(std::vector<double>& weights);

}  // namespace planted
