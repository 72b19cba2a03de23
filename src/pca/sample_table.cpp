#include "pca/sample_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"

namespace planted {
namespace {

/// Up to this many variables, even a wide table's covariance is formed: it takes 32 MB.
constexpr Index most_formed_when_wide = 2048;

/// Rows for each of the groups whose sums are kept apart, to be added in order.
Index rows_per_group(Index rows, Index entries_per_sum) {
  const Index groups = std::clamp<Index>((1 << 22) / entries_per_sum, 1, 64);
  return std::max(divide_up(rows, groups), 4 * Rows::batch);
}

struct ColumnSummary {
  using Array = Eigen::ArrayXd;

  explicit ColumnSummary(Index width)
      : sums(Array::Zero(width)),
        missing(Array::Zero(width)),
        least(Array::Constant(width, std::numeric_limits<double>::infinity())),
        most(-least) {}

  /// A loop without branches, which the compiler turns into vector code.
  void add(const Vector& row) {
    for (Index column = 0; column < row.size(); ++column) {
      const double value = row[column];
      sums[column] += std::isnan(value) ? 0 : value;
      missing[column] += std::isnan(value) ? 1 : 0;
      least[column] = value < least[column] ? value : least[column];
      most[column] = value > most[column] ? value : most[column];
    }
  }

  void add(const ColumnSummary& other) {
    sums += other.sums;
    missing += other.missing;
    least = least.min(other.least);
    most = most.max(other.most);
  }

  Array sums;
  Array missing;
  Array least;
  Array most;
};

ColumnSummary summarise_columns(const Rows& rows, Monitor& monitor) {
  const Index grain = rows_per_group(rows.count(), 4 * rows.width());
  std::vector parts(divide_up(rows.count(), grain), ColumnSummary(rows.width()));
  parallel_ranges(rows.count(), grain, [&](Index begin, Index end) {
    Vector values(rows.width());
    for (Index row = begin; row < end; ++row) {
      if (row % Rows::batch == 0) monitor.throw_if_cancelled();
      rows.read(row, values, row);
      parts[begin / grain].add(values);
    }
  });
  for (std::size_t part = 1; part < parts.size(); ++part) parts[0].add(parts[part]);
  return std::move(parts[0]);
}

void check_column_values(const Rows& rows, Index column) {
  const Matrix values = rows.with_columns({&column, 1}).read(indices_between(0, rows.count()));
  for (Index row = 0; row < rows.count(); ++row) check_value(values(row, 0), row, column);
}

/// Adds columns' columns to the lower triangle.
void add_products(const MatrixView& columns, Matrix& sum) {
  parallel_ranges(sum.cols(), tile_side, [&](Index begin, Index end) {
    const auto panel = columns.middleCols(begin, end - begin);
    sum.block(begin, begin, end - begin, end - begin) += gram_matrix(panel);
    sum.block(end, begin, sum.rows() - end, end - begin) +=
        inner_products(columns.rightCols(sum.rows() - end), panel);
  });
}

}  // namespace

SampleTable::SampleTable(Rows rows, Monitor& monitor)
    : rows_(std::move(rows)),
      monitor_(&monitor),
      means_(Vector::Zero(rows_.width())),
      ranges_(means_),
      scales_(Vector::Ones(rows_.width())) {
  require(rows_.count() >= 2, "the table has one row; a covariance needs two samples or more");
  const ColumnSummary summary = summarise_columns(rows_, monitor);
  missing_ = static_cast<Index>(summary.missing.sum());
  require(missing_ < rows_.count() * rows_.width(), "every cell is missing");
  for (Index column = 0; column < rows_.width(); ++column) {
    const double least = summary.least[column];
    const double most = summary.most[column];
    if (least > most) continue;
    if (std::max(-least, most) >= largest_value) check_column_values(rows_, column);
    const double present = static_cast<double>(rows_.count()) - summary.missing[column];
    // Clamping centres a constant column at exactly zero.
    means_[column] = std::clamp(summary.sums[column] / present, least, most);
    ranges_[column] = most - least;
  }
}

void SampleTable::read_centred(Index first, Index end, const Vector& factors, Matrix& out) const {
  monitor_->throw_if_cancelled();
  out.resize(end - first, rows_.width());
  rows_.read(indices_between(first, end), means_, out);
  if (missing_ > 0) out = out.array().isNaN().select(0, out);
  out.array().rowwise() *= factors.transpose().array();
  monitor_->advance(static_cast<double>(end - first));
}

Matrix SampleTable::sum_of_products(const Vector& factors) const {
  const Index width = rows_.width();
  const Index grain = rows_per_group(rows_.count(), width * width);
  std::vector<Matrix> sums(divide_up(rows_.count(), grain));
  parallel_ranges(rows_.count(), grain, [&](Index begin, Index end) {
    Matrix& sum = sums[begin / grain] = Matrix::Zero(width, width);
    Matrix batch;
    for (Index first = begin; first < end; first += Rows::batch) {
      read_centred(first, std::min(end, first + Rows::batch), factors, batch);
      add_products(batch, sum);
    }
  });
  for (std::size_t part = 1; part < sums.size(); ++part) sums[0] += sums[part];
  sums[0].triangularView<Eigen::StrictlyUpper>() = sums[0].transpose();
  return std::move(sums[0]);
}

ScaledCovariance SampleTable::covariance(bool standardised) {
  monitor_->begin_stage("covariance", std::log(rows_.count()));
  // Squares of the columns as they are could underflow.
  const double common = normaliser(ranges_.maxCoeff());
  const Vector normalisers = standardised ? Vector(ranges_.unaryExpr(&normaliser))
                                          : Vector::Constant(rows_.width(), common);
  const Vector factors = normalisers / std::sqrt(rows_.count() - 1);
  const bool wide = rows_.width() > std::max(rows_.count(), most_formed_when_wide);
  Matrix stored;
  if (wide) {
    read_centred(0, rows_.count(), factors, stored);
  } else {
    stored = sum_of_products(factors);
  }
  using Form = CovarianceMatrix::Form;
  CovarianceMatrix matrix(wide ? Form::root : Form::whole, std::move(stored));
  if (!standardised) return {std::move(matrix), 1 / common / common};
  const Vector spreads = matrix.standardise().cwiseQuotient(normalisers);
  scales_ = (spreads.array() > 0).select(spreads, 1);
  return {std::move(matrix), 1};
}

}  // namespace planted
