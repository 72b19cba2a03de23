#include "sdp/spectrum.hpp"

#include "core/counting.hpp"
#include "sdp/kernels.hpp"
#include "sdp/tune.hpp"

namespace planted {
namespace {

#define krylov_depth Index(TUNE(DEPTH, 3))

/// The rank, and spare vectors that catch rising eigenvalues before they count.
Index followed(Index rank) {
  return divide_up(rank + Index(TUNE(SPARE, 3)) + (rank / 8), panel_width) * panel_width;
}

double decomposition_work(double side) { return side * (4e-7 + (side * (5e-8 + (side * 1e-10)))); }

/// An orthonormal basis of what the columns add to an orthonormal basis.
Matrix new_directions(Matrix columns, const MatrixView& basis) {
  // The first pass leaves errors as large as the columns were dependent; the second removes them.
  for (const double least : {1e-12, 1e-4}) {
    columns -= product(basis, inner_products(basis, columns));
    for (auto column : columns.colwise()) column.normalize();
    const auto [values, vectors] = eigenpairs(inner_products(columns, columns));
    const Index kept = (values.array() > least).count();
    columns = product(columns, vectors.leftCols(kept) * values.head(kept).cwiseSqrt().cwiseInverse().asDiagonal());
  }
  return columns;
}

}  // namespace

void Spectrum::update(const PackedView& matrix, bool exactly) {
  const Index count = std::min(followed(rank_), pairs_.values.size());
  if (exactly || count == 0 || TUNE(SPAN, 2) * krylov_depth * followed(rank_) > side_) {
    pairs_ = eigenpairs(unpack(matrix, side_));
    work_ += decomposition_work(side_);
    if (side_ > 90) TRACE("F");
    return;
  }
  refine(matrix);
}

/// One Rayleigh-Ritz step on the block Krylov space of the vectors followed.
void Spectrum::refine(const PackedView& matrix) {
  const Index wanted = followed(rank_);
  Index width = std::min(wanted, pairs_.values.size());
  Matrix basis(side_, krylov_depth * width);
  Matrix image(side_, basis.cols());
  basis.leftCols(width) = pairs_.vectors.leftCols(width);
  Index used = 0;
  for (Index depth = 1;; ++depth) {
    image.middleCols(used, width) = packed_product(matrix, basis.middleCols(used, width));
    used += width;
    if (depth == krylov_depth) break;
    const Matrix added = new_directions(image.middleCols(used - width, width), basis.leftCols(used));
    width = added.cols();
    basis.middleCols(used, width) = added;
  }
  const auto [values, mixes] = eigenpairs(inner_products(basis.leftCols(used), image.leftCols(used)));
  const Index kept = std::min(used, followed(wanted));
  pairs_ = {values.head(kept), product(basis.leftCols(used), mixes.leftCols(kept))};
  work_ += decomposition_work(used) + (1e-10 * side_ * used * (side_ + (6.0 * used)));
}

bool Spectrum::covers(double level) const {
  return values().size() == side_ || values()[values().size() - 1] <= level;
}

void Spectrum::write_above(double level, Eigen::Ref<Vector> packed) {
  rank_ = (values().array() > level).count();
  const Vector roots = (values().head(rank_).array() - level).sqrt();
  pack_outer(pairs_.vectors.leftCols(rank_) * roots.asDiagonal(), packed);
}

}  // namespace planted
