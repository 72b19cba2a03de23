#include "sdp/packed.hpp"

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "sdp/kernels.hpp"

namespace planted {
namespace {

constexpr double unweight = 1 / std::numbers::sqrt2;
// Below this side a whole product takes less time than waking a thread.
constexpr Index least_shared_side = 96;

void share_if_large(Index side, Index count, const std::function<void(Index)>& task) {
  if (side >= least_shared_side) return parallel_for(count, task);
  for (Index piece = 0; piece < count; ++piece) task(piece);
}

}  // namespace

Matrix unpack(const PackedView& packed, Index side) {
  Matrix matrix(side, side);
  for_each_cell(side, [&](Index row, Index column, Index place) {
    matrix(row, column) = matrix(column, row) = packed[place] * (row == column ? 1 : unweight);
  });
  return matrix;
}

Vector pack(const MatrixView& symmetric) {
  Vector packed(packed_size(symmetric.rows()));
  for_each_cell(symmetric.rows(), [&](Index row, Index column, Index place) {
    packed[place] = symmetric(column, row) * packed_weight(row, column);
  });
  return packed;
}

Matrix packed_product(const PackedView& packed, const MatrixView& columns) {
  using Panel = Eigen::Matrix<double, Eigen::Dynamic, panel_width, Eigen::RowMajor>;
  const Index side = columns.rows();
  Matrix result(side, columns.cols());
  share_if_large(side, divide_up(columns.cols(), panel_width), [&](Index piece) {
    const Index first = piece * panel_width;
    const Index width = std::min(panel_width, columns.cols() - first);
    Panel panel = Panel::Zero(side, panel_width);
    panel.leftCols(width) = columns.middleCols(first, width) * unweight;
    Panel out(side, panel_width);
    multiply_panel(packed.data(), side, panel.data(), out.data());
    result.middleCols(first, width) = out.leftCols(width);
  });
  return result;
}

void pack_outer(const MatrixView& factor, Eigen::Ref<Vector> packed) {
  constexpr Index band = 32;
  const Index side = factor.rows();
  share_if_large(side, divide_up(side, band), [&](Index piece) {
    const Index first = piece * band;
    const Index end = std::min(side, first + band);
    const Matrix rows = outer_products(factor.topRows(end), factor.middleRows(first, end - first));
    for (Index row = first; row < end; ++row) {
      packed.segment(packed_size(row), row) = rows.col(row - first).head(row) * std::numbers::sqrt2;
      packed[packed_place(row, row)] = rows(row, row - first);
    }
  });
}

Vector Blocks::identity() const {
  Vector packed = Vector::Zero(size());
  for (Index block = 0; block < count(); ++block) {
    for (Index row = 0; row < side(block); ++row) packed[start(block) + packed_place(row, row)] = 1;
  }
  return packed;
}

double Blocks::trace(const Vector& packed) const { return identity().dot(packed); }

bool Blocks::is_above(const Vector& packed, double level) const {
  constexpr Index first_look = 64;
  for (Index block = 0; block < count(); ++block) {
    // Most matrices that fail do so in a leading corner.
    for (Index corner = first_look;; corner *= 4) {
      Matrix lowered = unpack(part(packed, block), std::min(corner, side(block)));
      lowered.diagonal().array() -= level;
      if (!cholesky(std::move(lowered))) return false;
      if (corner >= side(block)) break;
    }
  }
  return true;
}

double Blocks::least_eigenvalue(const Vector& packed) const {
  Vector least(count());
  parallel_for(count(), [&](Index block) {
    least[block] = eigenvalues(matrix(packed, block))[side(block) - 1];
  });
  return least.minCoeff<Eigen::PropagateNaN>();
}

}  // namespace planted
