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

  void add_whole(const double* cells, const double* origin, int label, double weight) {
    double* sums = &values(0, label);
    for (Index column = 0; column < values.rows(); ++column)
      sums[column] += weight * (cells[column] - origin[column]);
    whole_weights[label] += weight;
  }

  void add_partial(const Vector& offsets, int label, double weight) {
    values.col(label) += offsets.array().isNaN().select(0, weight * offsets);
    weights.col(label) += weight * (!offsets.array().isNaN()).cast<double>().matrix();
  }
};

/// Throws InputError for a value out of range.
bool is_whole_row(const Eigen::Ref<const Vector>& cells, Index row) {
  for (Index column = 0; column < cells.size(); ++column) check_value(cells[column], row, column);
  return !cells.hasNaN();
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
  const Index length = std::max(divide_up(table.count(), most_stripes),
                                std::max<Index>(16L * k, cells_per_stripe / table.width()));
  const Index batch = std::max<Index>(1, cells_per_batch / table.width());
  std::vector<CellSums> stripes(divide_up(table.count(), length), {table.width(), k});
  parallel_ranges(table.count(), length, [&](Index begin, Index end) {
    CellSums& sums = stripes[begin / length];
    Matrix cells;
    for (Index first = begin; first < end; first += batch) {
      cells.resize(table.width(), std::min(batch, end - first));
      table.read_across(first, cells);
      const bool all_whole = cells.cwiseAbs().sum() < largest_value;
      for (Index row = first; row < first + cells.cols(); ++row) {
        const bool is_whole = all_whole || is_whole_row(cells.col(row - first), row);
        const int label = labels[row];
        const double weight = weights.empty() ? 1 : weights[row];
        if (label < 0) continue;
        if (!is_whole || weight == 0) census.whole_labels[row] = -1;
        is_whole ? sums.add_whole(&cells(0, row - first), &origins(0, label), label, weight)
                 : sums.add_partial(cells.col(row - first) - origins.col(label), label, weight);
      }
    }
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
