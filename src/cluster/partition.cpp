#include "cluster/partition.hpp"

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr Index most_stripes = 32;

/// A column for each cluster, so that a row's cells are added side by side.
struct CellSums {
  Matrix values;
  Matrix weights;

  void add(const Vector& offsets, bool is_whole, int label, double weight) {
    if (is_whole) {
      values.col(label) += weight * offsets;
      weights.col(label).array() += weight;
    } else {
      values.col(label) += offsets.array().isNaN().select(0, weight * offsets);
      weights.col(label) += weight * (!offsets.array().isNaN()).cast<double>().matrix();
    }
  }
};

/// Each cluster's first value in each column. Sums about it keep their accuracy far from the
/// origin.
Matrix first_rows(const Rows& table, std::span<const int> labels, int k) {
  std::vector<Index> firsts(k);
  for (Index row = table.count() - 1; row >= 0; --row) {
    if (labels[row] >= 0) firsts[labels[row]] = row;
  }
  const Matrix rows = table.read(firsts).transpose();
  return rows.array().isFinite().select(rows, 0);
}

}  // namespace

Census census_of(const Rows& table, std::span<const int> labels, int k,
                 std::span<const double> weights) {
  Census census{{.rows = table.count(), .width = table.width(), .sizes = std::vector<Index>(k)},
                {labels.begin(), labels.end()}};
  for (const int label : labels)
    ++(label < 0 ? census.partition.outliers : census.partition.sizes[label]);
  const Matrix origins = first_rows(table, labels, k);
  const Matrix zero = Matrix::Zero(table.width(), k);
  const Index length = std::max<Index>(divide_up(table.count(), most_stripes), 16'384);
  std::vector<CellSums> stripes(divide_up(table.count(), length), {zero, zero});
  parallel_ranges(table.count(), length, [&](Index begin, Index end) {
    CellSums& sums = stripes[begin / length];
    Vector cells(table.width());
    for (Index row = begin; row < end; ++row) {
      table.read(row, cells, std::min(row + 16, end - 1));
      const bool is_whole = cells.cwiseAbs().sum() < largest_value;
      for (Index column = 0; column < cells.size() && !is_whole; ++column)
        check_value(cells[column], row, column);
      const int label = labels[row];
      const double weight = weights.empty() ? 1 : weights[row];
      if (label < 0) continue;
      if (!is_whole || weight == 0) census.whole_labels[row] = -1;
      sums.add(cells -= origins.col(label), is_whole, label, weight);
    }
  });
  census.is_plain = weights.empty() && std::ranges::equal(labels, census.whole_labels);
  CellSums all{zero, zero};
  for (const auto& [values, present] : stripes) all = {all.values + values, all.weights + present};
  for (Index column = 0; column < table.width() && !all.weights.isZero(0); ++column) {
    require(!all.weights.row(column).isZero(0),
            "column {} (counting from 0) has no values; leave it out", column);
  }
  const Matrix centers = origins + all.values.cwiseQuotient(all.weights);
  for (const auto& center : centers.colwise())
    census.partition.centers.emplace_back(center.begin(), center.end());
  return census;
}

}  // namespace planted
