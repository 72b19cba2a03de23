#pragma once

#include <cstdint>
#include <span>

#include "tensor/fibres.hpp"

// The vector code behind Fibres. Every matrix and vector has vector_padding spare entries.
namespace planted {

/// out[from:] = base[from:] + the weighted rows of a matrix with `length` columns.
struct RowSum {
  std::span<const WeightedRow> rows;
  Index length;
  Index from;
  const float* base;  ///< Null for zero.
  float* out;
};

void sum_rows(const float* matrix, const RowSum& sum);
void sum_rows(const std::int8_t* matrix, const RowSum& sum);

/// So many bytes cannot overflow a 16-bit sum.
inline constexpr std::size_t most_signed_rows = 256;
/// For weights of +1 and -1.
void sum_signed_rows(const std::int8_t* matrix, const RowSum& sum);

/// out += M^T M vector. The vector's padding must be zero.
void add_gram_product(const std::int8_t* matrix, Index rows, Index length, const float* vector,
                      float* out);
void add_gram_product(const float* matrix, Index rows, Index length, const float* vector,
                      float* out);

}  // namespace planted
