#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "planted/recover.hpp"
#include "planted/simulate.hpp"

// Plain references for the tests. They share no code with the library.
namespace planted::testing {

/// A C-order array of doubles.
struct Array {
  Shape shape;
  std::vector<double> entries;

  static Array zeros(const Shape& shape);
  static Array gaussian(const Shape& shape, std::uint64_t seed);
  static Array copy_of(const TensorView& view);

  [[nodiscard]] TensorView view() const { return {entries.data(), shape}; }
  [[nodiscard]] Index offset(std::span<const Index> cell) const;
  [[nodiscard]] std::vector<Index> cell(Index offset) const;
  /// The same array, as floats or doubles in either layout.
  [[nodiscard]] Tensor stored(Precision precision, Layout layout) const;

  void add(const Spike& spike);
  /// <Y, u_1 (x) ... (x) u_p>; a single factor serves every mode.
  [[nodiscard]] double value(const std::vector<Factor>& factors) const;
};

/// Every vector with `count` entries of +1 or -1, the first of them +1, among the allowed indices.
std::vector<Factor> sign_vectors(const std::vector<Index>& allowed, Index count);

/// The sign vectors, one per factor, of greatest merit, by trying them all. Ties go to the first
/// supports. The strength is their value, not normalised.
Spike enumerate_best(const Array& array, const std::vector<std::vector<Factor>>& choices,
                     const std::function<double(double)>& merit);

std::vector<Index> indices_below(Index size);
std::vector<std::vector<Index>> supports(const std::vector<Factor>& factors);

/// Runs the check once for each instruction set that this build and this processor share.
void on_every_instruction_set(const std::function<void()>& check);

/// The message of the InputError that the call throws.
std::string rejection(const std::function<void()>& call);

}  // namespace planted::testing
