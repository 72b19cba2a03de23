#include "core/rows.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/buffer.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr Index rows_per_line = 8;

void check_sparse_rows(const SparseRows& table, Index count, Index width) {
  const auto& [starts, columns, values] = table;
  require(std::ssize(starts) == count + 1 && starts[0] == 0 && std::ranges::is_sorted(starts) &&
              starts.back() <= std::min(std::ssize(columns), std::ssize(values)),
          "the sparse table's row starts do not fit its {} rows and {} values", count,
          values.size());
  for (const Index column : columns.first(starts.back()))
    require(column >= 0 && column < width, "the sparse table has no column {}", column);
}

/// Whole cache lines of a matrix's columns, from that many rows at once.
template <class Entry>
void write_lines(const std::array<const Entry*, rows_per_line>& rows,
                 std::span<const Index> columns, const Vector& origin, double* out, Index stride) {
  for (Index column = 0; column < std::ssize(columns); ++column, out += stride) {
    const Index offset = columns[column];
    const double centre = origin[column];
    for (Index at = 0; at < rows_per_line; ++at) out[at] = rows[at][offset] - centre;
  }
}

template <class Entry, class Use>
void use_row(const Entry* table, Index row, Index upcoming, Index stride, const Use& use) {
  prefetch_start(table + (upcoming * stride), stride);
  use(table + (row * stride));
}

template <class Use>
void use_row(const SparseRows& table, Index row, Index /*upcoming*/, Index width, const Use& use) {
  thread_local std::vector<double> zeros;
  if (std::ssize(zeros) < width) zeros.resize(width);
  const Index end = table.starts[row + 1];
  for (Index at = table.starts[row]; at < end; ++at) zeros[table.columns[at]] += table.values[at];
  use(zeros.data());
  for (Index at = table.starts[row]; at < end; ++at) zeros[table.columns[at]] = 0;
}

}  // namespace

void check_value(double value, Index row, Index column) {
  require(!(std::abs(value) >= largest_value),
          "row {}, column {} (counting from 0) is {:g}; values must be finite and below {:g}", row,
          column, value, largest_value);
}

Rows::Rows(const TableView& table)
    : data_(table.data),
      is_packed_(table.layout == Layout::c || std::holds_alternative<SparseRows>(data_)) {
  require(table.shape.size() == 2, "the points have {} modes; they must be a table, with two",
          table.shape.size());
  count_ = table.shape[0];
  const Index width = table.shape[1];
  require(count_ > 0 && width > 0, "the table is {} by {}; it must not be empty", count_, width);
  if (const auto* sparse = std::get_if<SparseRows>(&data_))
    check_sparse_rows(*sparse, count_, width);
  row_stride_ = is_packed_ ? width : 1;
  columns_ = indices_between(0, width);
  for (Index& column : columns_) column *= is_packed_ ? 1 : count_;
}

Rows Rows::with_columns(std::span<const Index> columns) const {
  Rows narrowed = *this;
  narrowed.is_packed_ = false;
  narrowed.columns_.clear();
  for (const Index column : columns) narrowed.columns_.push_back(columns_[column]);
  return narrowed;
}

void Rows::read(std::span<const Index> rows, const Vector& origin, Matrix& out) const {
  const Index stride = out.rows();
  const auto copy = [&]<class Table>(const Table& table) {
    Index place = 0;
    if constexpr (std::is_pointer_v<Table>) {
      for (; place + rows_per_line <= std::ssize(rows); place += rows_per_line) {
        std::array<Table, rows_per_line> starts{};
        for (Index at = 0; at < rows_per_line; ++at) {
          use_row(table, rows[place + at], upcoming_row(rows, place + at), row_stride_,
                  [&](Table cells) { starts[at] = cells; });
        }
        write_lines(starts, columns_, origin, &out(place, 0), stride);
      }
    }
    for (; place < std::ssize(rows); ++place) {
      use_row(table, rows[place], upcoming_row(rows, place), row_stride_, [&](const auto* cells) {
        double* written = out.data() + place;
        for (Index column = 0; column < width(); ++column)
          written[column * stride] = cells[columns_[column]] - origin[column];
      });
    }
  };
  std::visit(copy, data_);
}

void Rows::read(Index row, Eigen::Ref<Vector> out, Index upcoming) const {
  const auto copy = [&](const auto* cells) {
    double* written = out.data();
    if (is_packed_) return void(std::copy_n(cells, width(), written));
    for (const Index column : columns_) *written++ = cells[column];
  };
  std::visit([&](const auto& table) { use_row(table, row, upcoming, row_stride_, copy); }, data_);
}

void Rows::read_across(Index first, Matrix& out) const {
  const auto copy = [&]<class Table>(const Table& table) {
    if constexpr (std::is_pointer_v<Table>) {
      if (is_packed_) return void(std::copy_n(table + (first * width()), out.size(), out.data()));
    }
    for (Index place = 0; place < out.cols(); ++place) read(first + place, out.col(place), first);
  };
  std::visit(copy, data_);
}

Matrix Rows::read(std::span<const Index> rows, const Vector& origin) const {
  Matrix out(std::ssize(rows), width());
  read(rows, origin, out);
  return out;
}

Matrix Rows::read(std::span<const Index> rows) const { return read(rows, Vector::Zero(width())); }

std::vector<Index> indices_between(Index first, Index end) {
  std::vector<Index> indices(end - first);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

std::vector<Index> thinned(std::span<const Index> indices, Index most) {
  const Index count = std::min(most, std::ssize(indices));
  std::vector<Index> kept(count);
  for (Index place = 0; place < count; ++place)
    kept[place] = indices[place * std::ssize(indices) / count];
  return kept;
}

std::vector<std::vector<Index>> rows_by_label(std::span<const int> labels, Index count) {
  std::vector<Index> sizes(count);
  for (const int label : labels) {
    if (label >= 0) ++sizes[label];
  }
  std::vector<std::vector<Index>> rows(count);
  for (Index label = 0; label < count; ++label) rows[label].reserve(sizes[label]);
  for (Index row = 0; row < std::ssize(labels); ++row) {
    if (labels[row] >= 0) rows[labels[row]].push_back(row);
  }
  return rows;
}

}  // namespace planted
