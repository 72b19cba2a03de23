#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "planted/tensor.hpp"

namespace planted {

/// Kernels work in whole vectors, so their inputs and outputs need this many spare entries.
inline constexpr Index vector_padding = 32;

/// A float vector of this length, with its padding.
inline std::vector<float> padded_vector(Index length) {
  return std::vector<float>(length + vector_padding);
}

struct WeightedRow {
  Index row;
  float weight;
};

/// A matrix whose rows the searches add up. The exact search keeps floats. The beam keeps bytes:
/// it is bound by memory traffic, and rounding adds far less than the noise it searches through.
class Fibres {
 public:
  Fibres() = default;
  /// Zeroed.
  template <class Entry>
  static Fibres allocate(Index rows, Index length);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index length() const { return length_; }
  template <class Entry>
  [[nodiscard]] Entry* row(Index number) const {
    return std::get<Entry*>(entries_) + (number * length_);
  }

  /// out = base + the weighted rows, from column `from` on. A null base counts as zero, and out
  /// may be base.
  void add_rows(std::span<const WeightedRow> rows, const float* base, Index from, float* out) const;
  /// The same, and faster, when every weight is +1 or -1.
  void add_signed_rows(std::span<const WeightedRow> rows, const float* base, Index from,
                       float* out) const;
  /// M^T M vector, for the matrix M of the rows from `first_row` on.
  [[nodiscard]] std::vector<double> multiply_gram(Index first_row,
                                                  std::span<const double> vector) const;

 private:
  std::shared_ptr<void> storage_;
  std::variant<std::int8_t*, float*> entries_;
  Index rows_ = 0;
  Index length_ = 0;
};

}  // namespace planted
