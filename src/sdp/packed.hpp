#pragma once

#include <numbers>
#include <vector>

#include "core/dense.hpp"
#include "planted/tensor.hpp"

// A symmetric matrix as a vector: its lower triangle row by row, with the entries off the diagonal
// times sqrt(2), so that dot products are those of the whole matrices.
namespace planted {

using PackedView = Eigen::Ref<const Vector>;

constexpr Index packed_size(Index side) { return side * (side + 1) / 2; }
constexpr Index packed_place(Index row, Index column) { return packed_size(row) + column; }
constexpr double packed_weight(Index row, Index column) {
  return row == column ? 1 : std::numbers::sqrt2;
}

/// Calls visit(row, column, place) for the lower triangle, in order.
template <class Visit>
void for_each_cell(Index side, Visit&& visit) {
  for (Index row = 0, place = 0; row < side; ++row) {
    for (Index column = 0; column <= row; ++column) visit(row, column, place++);
  }
}

Matrix unpack(const PackedView& packed, Index side);
Vector pack(const MatrixView& symmetric);

/// The symmetric matrix times a matrix of a few columns.
Matrix packed_product(const PackedView& packed, const MatrixView& columns);

/// Writes factor factor'.
void pack_outer(const MatrixView& factor, Eigen::Ref<Vector> packed);

/// The layout of a block-diagonal matrix, whose blocks are packed one after another.
class Blocks {
 public:
  Blocks() = default;
  explicit Blocks(Index side) { add(side); }

  void add(Index side) {
    sides_.push_back(side);
    starts_.push_back(size() + packed_size(side));
  }

  [[nodiscard]] Index count() const { return std::ssize(sides_); }
  [[nodiscard]] Index side(Index block) const { return sides_[block]; }
  [[nodiscard]] Index start(Index block) const { return starts_[block]; }
  [[nodiscard]] Index size() const { return starts_.back(); }

  template <class Packed>
  [[nodiscard]] auto part(Packed& packed, Index block) const {
    return packed.segment(start(block), packed_size(side(block)));
  }
  [[nodiscard]] Matrix matrix(const Vector& packed, Index block) const {
    return unpack(part(packed, block), side(block));
  }
  [[nodiscard]] Vector identity() const;
  [[nodiscard]] double trace(const Vector& packed) const;
  /// Whether every eigenvalue is, which takes a small part of the time of finding the least.
  [[nodiscard]] bool is_above(const Vector& packed, double level) const;
  [[nodiscard]] double least_eigenvalue(const Vector& packed) const;

 private:
  std::vector<Index> sides_;
  std::vector<Index> starts_{0};
};

}  // namespace planted
