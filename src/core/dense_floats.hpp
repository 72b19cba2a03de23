#pragma once

#include <Eigen/Core>
#include <cstdint>

// The part of core/dense that works in place on a row-major matrix M of floats.
namespace planted {

struct FloatRows {
  const float* entries;
  std::int64_t rows;
  std::int64_t length;
};

void multiply_floats(const FloatRows& matrix, const float* vector, float* out);  ///< out = M v.
/// out += M' v.
void add_transposed_product(const FloatRows& matrix, const float* vector, float* out);
/// The lower triangle of M' M.
Eigen::MatrixXf lower_gram(const FloatRows& matrix);

}  // namespace planted
