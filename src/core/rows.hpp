#pragma once

#include <span>
#include <vector>

#include "core/dense.hpp"
#include "planted/tensor.hpp"

namespace planted {

/// Sums of squares of larger values could overflow.
inline constexpr double largest_value = 1e100;

/// Throws InputError for an infinity or a value past that limit. NaN is a missing cell.
void check_value(double value, Index row, Index column);

/// A table of floats or doubles, dense or sparse, read a few rows at a time as doubles.
class Rows {
 public:
  /// Rows to read at once: they stay in cache, and their columns do not share its sets.
  static constexpr Index batch = 288;

  /// Throws InputError unless the array has two modes. Its entries outlive this.
  explicit Rows(const TableView& table);

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index width() const { return std::ssize(columns_); }
  [[nodiscard]] Rows with_columns(std::span<const Index> columns) const;

  /// Also starts fetching a row that will be read soon.
  void read(Index row, Eigen::Ref<Vector> out, Index upcoming) const;
  /// Fills the columns of `out` with the rows from `first` on.
  void read_across(Index first, Matrix& out) const;
  /// Writes the chosen rows, less the origin, to the top of `out`.
  void read(std::span<const Index> rows, const Vector& origin, Matrix& out) const;
  [[nodiscard]] Matrix read(std::span<const Index> rows, const Vector& origin) const;
  [[nodiscard]] Matrix read(std::span<const Index> rows) const;

 private:
  decltype(TableView::data) data_;
  bool is_packed_;
  Index count_;
  Index row_stride_;
  std::vector<Index> columns_;  ///< Where each lies from the start of a row.
};

inline Index upcoming_row(std::span<const Index> rows, Index place) {
  constexpr Index ahead = 16;
  return rows[std::min(place + ahead, std::ssize(rows) - 1)];
}

/// first, first + 1, ..., end - 1.
std::vector<Index> indices_between(Index first, Index end);

/// All the indices if they are few enough, or else evenly spaced ones.
std::vector<Index> thinned(std::span<const Index> indices, Index most);

/// The rows of each label from 0 to count - 1, ascending. Negative labels are left out.
std::vector<std::vector<Index>> rows_by_label(std::span<const int> labels, Index count);

}  // namespace planted
