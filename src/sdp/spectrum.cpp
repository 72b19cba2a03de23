#include "sdp/spectrum.hpp"

#include "core/counting.hpp"
#include "core/random.hpp"
#include "sdp/kernels.hpp"

namespace planted {
namespace {

constexpr Index least_guessed_side = 200;

/// A deeper space costs little beside the rest of a step while few vectors are followed.
Index krylov_depth(Index width) { return width <= 24 ? 3 : 2; }

/// The rank, and spare vectors that catch rising eigenvalues before they count.
Index followed(double rank) {
  return divide_up(static_cast<Index>((1.125 * rank) + 6), panel_width) * panel_width;
}

double decomposition_work(double side) { return side * (4e-7 + (side * (5e-8 + (side * 1e-10)))); }

/// An orthonormal basis of what the columns add to an orthonormal basis; empty if that fails.
Matrix new_directions(Matrix columns, const MatrixView& basis) {
  // A pass leaves errors as large as the columns were dependent, which the next one removes.
  for (int pass = 0; pass < 4; ++pass) {
    const Vector before = columns.colwise().norm();
    columns -= product(basis, inner_products(basis, columns));
    Matrix overlaps = inner_products(columns, columns);
    overlaps.diagonal() *= 1 + 1e-13;
    const auto factor = cholesky(std::move(overlaps));
    if (!factor) break;
    divide_by_transpose(columns, *factor);
    if ((factor->diagonal().array() > 1e-2 * before.array()).all()) return columns;
  }
  return columns.leftCols(0);
}

}  // namespace

void Spectrum::update(const PackedView& matrix, bool exactly) {
  if (!exactly && pairs_.values.size() == 0 && side_ >= least_guessed_side) return guess(matrix);
  const Index wanted = followed(recent_rank_);
  const Index width = std::min(wanted, pairs_.values.size());
  if (!exactly && width > 0 && 5 * krylov_depth(width) * wanted <= 3 * side_) {
    // Rounding errors in the vectors' lengths and angles would otherwise grow from step to step.
    const Matrix last = new_directions(pairs_.vectors.leftCols(width), Matrix(side_, 0));
    if (last.cols() > 0) return refine(matrix, last);
  }
  pairs_ = eigenpairs(unpack(matrix, side_));
  work_ += decomposition_work(side_);
}

/// The first steps of a solve need no accuracy, and covers() shows if the rank is higher.
void Spectrum::guess(const PackedView& matrix) {
  recent_rank_ = 2 * std::sqrt(side_);
  RandomStream random({0, Purpose::starts});
  pairs_.vectors =
      Matrix::NullaryExpr(side_, followed(recent_rank_), [&] { return random.uniform() - 0.5; });
  pairs_.values.setZero(pairs_.vectors.cols());
  for (int round = 0; round < 3; ++round) update(matrix, false);
}

/// One Rayleigh-Ritz step on the block Krylov space of the vectors followed.
void Spectrum::refine(const PackedView& matrix, const Matrix& start) {
  Index width = start.cols();
  const Index deepest = krylov_depth(width);
  Matrix basis(side_, deepest * width);
  Matrix image(side_, basis.cols());
  basis.leftCols(width) = start;
  Index used = 0;
  for (Index depth = 1;; ++depth) {
    image.middleCols(used, width) = packed_product(matrix, basis.middleCols(used, width));
    used += width;
    if (depth == deepest) break;
    const Matrix added =
        new_directions(image.middleCols(used - width, width), basis.leftCols(used));
    width = added.cols();
    basis.middleCols(used, width) = added;
  }
  const auto [values, mixes] =
      eigenpairs(inner_products(basis.leftCols(used), image.leftCols(used)));
  const Index kept = std::min(used, followed(followed(recent_rank_)));
  pairs_ = {values.head(kept), product(basis.leftCols(used), mixes.leftCols(kept))};
  work_ += decomposition_work(used) + (1e-10 * side_ * used * (side_ + (6.0 * used)));
}

bool Spectrum::covers(double level) const {
  return values().size() == side_ || values()[values().size() - 1] <= level;
}

void Spectrum::write_above(double level, const Eigen::Ref<Vector>& packed) {
  const Index rank = (values().array() > level).count();
  recent_rank_ = std::max<double>(rank, 0.9 * recent_rank_);
  const Vector roots = (values().head(rank).array() - level).sqrt();
  pack_outer(pairs_.vectors.leftCols(rank) * roots.asDiagonal(), packed);
}

}  // namespace planted
