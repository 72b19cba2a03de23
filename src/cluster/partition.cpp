#include "cluster/partition.hpp"

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

constexpr Index most_stripes = 32;
constexpr Index cells_per_stripe = 200'000;
constexpr Index cells_per_batch = 2048;

/// A column for each cluster, so that a row's cells are added side by side.
struct CellSums {
  Matrix values;
  Matrix weights;  ///< Of the rows that lack some cell.
  Vector whole_weights;

  CellSums(Index width, Index k)
      : values(Matrix::Zero(width, k)), weights(values), whole_weights(Vector::Zero(k)) {}

  void add(const double* cells, bool is_whole, const double* origin, int label, double weight) {
    double* sums = &values(0, label);
    if (is_whole) {
      for (Index column = 0; column < values.rows(); ++column)
        sums[column] += weight * (cells[column] - origin[column]);
      whole_weights[label] += weight;
      return;
    }
    for (Index column = 0; column < values.rows(); ++column) {
      if (std::isnan(cells[column])) continue;
      sums[column] += weight * (cells[column] - origin[column]);
      weights(column, label) += weight;
    }
  }
};

/// Calls visit(row, cells, whether none is missing). Throws InputError for a value out of range.
template <class Visit>
void for_each_row(const Rows& table, Index begin, Index end, const Visit& visit) {
  const Index batch = std::max<Index>(1, cells_per_batch / table.width());
  Matrix cells;
  for (Index first = begin; first < end; first += batch) {
    cells.resize(table.width(), std::min(batch, end - first));
    table.read_across(first, cells);
    const bool all_whole = cells.cwiseAbs().sum() < largest_value;
    for (Index place = 0; place < cells.cols(); ++place) {
      for (Index column = 0; !all_whole && column < cells.rows(); ++column)
        check_value(cells(column, place), first + place, column);
      visit(first + place, &cells(0, place), all_whole || !cells.col(place).hasNaN());
    }
  }
}

/// Each cluster's first value in each column. Sums about it keep their accuracy far from the
/// origin.
Matrix first_rows(const Rows& table, std::span<const int> labels, int k) {
  std::vector<Index> firsts(k);
  std::vector<bool> seen(k);
  for (Index row = 0, left = k; row < table.count() && left > 0; ++row) {
    if (labels[row] < 0 || seen[labels[row]]) continue;
    seen[labels[row]] = true;
    firsts[labels[row]] = row;
    --left;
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
  const Index length = std::max(
      {divide_up(table.count(), most_stripes), Index{16} * k, cells_per_stripe / table.width()});
  std::vector<CellSums> stripes(divide_up(table.count(), length), {table.width(), k});
  parallel_ranges(table.count(), length, [&](Index begin, Index end) {
    CellSums& sums = stripes[begin / length];
    for_each_row(table, begin, end, [&](Index row, const double* cells, bool is_whole) {
      const int label = labels[row];
      const double weight = weights.empty() ? 1 : weights[row];
      if (label < 0) return;
      if (!is_whole || weight == 0) census.whole_labels[row] = -1;
      sums.add(cells, is_whole, &origins(0, label), label, weight);
    });
  });
  census.is_plain = weights.empty() && std::ranges::equal(labels, census.whole_labels);
  CellSums all(table.width(), k);
  for (const CellSums& stripe : stripes) {
    all.values += stripe.values;
    all.weights += stripe.weights.rowwise() + stripe.whole_weights.transpose();
  }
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
