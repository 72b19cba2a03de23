#include "sdp/program.hpp"

#include "core/parallel.hpp"

namespace planted {

Sparse sparse_of(Index rows, Index columns, const Triplets& entries) {
  Sparse matrix(rows, columns);
  if (!entries.empty()) matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

void multiply(const Sparse& matrix, const Vector& vector, Vector& out) {
  out.resize(matrix.rows());
  const int* starts = matrix.outerIndexPtr();
  const int* columns = matrix.innerIndexPtr();
  const double* values = matrix.valuePtr();
  parallel_ranges(matrix.rows(), 2048, [&](Index begin, Index end) {
    const double* in = vector.data();
    double* sums = out.data();
    for (Index row = begin; row < end; ++row) {
      double sum = 0;
      for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * in[columns[at]];
      sums[row] = sum;
    }
  });
}

}  // namespace planted
