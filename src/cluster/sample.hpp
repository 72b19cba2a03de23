#pragma once

#include <span>
#include <vector>

#include "cluster/ellipsoid.hpp"
#include "core/random.hpp"

namespace planted {

/// What the search needs to know of each column.
struct ColumnScales {
  Vector spreads;  ///< A standard deviation that outliers do not inflate.
  Vector lows;     ///< Where the ranges begin.
  Vector ranges;   ///< Of all values but the few that lie far beyond the rest.
  Vector floors;   ///< The variance of the rounding that the values show.
};

/// The weighted points that a mixture is fitted to. Rows of no weight follow them: probes, which
/// are spread evenly over the columns' ranges and fill the last tile.
struct Sample {
  /// The weights are scaled to add up to the number of equal ones that would be as informative.
  Sample(const MatrixView& rows, const Vector& row_weights, ColumnScales column_scales);

  [[nodiscard]] Index width() const { return points.cols(); }
  [[nodiscard]] bool allows_dense() const;
  /// The information criterion's charge for one parameter.
  [[nodiscard]] double price() const { return std::log(std::max(total, 3.0)) / 2; }
  /// The same for a mean. Of many columns, most tell little about any one part, and the full
  /// charge for each would hide plain clusters.
  [[nodiscard]] double mean_price() const;
  void reorder(std::span<const Index> order);

  Index count;
  Matrix points;
  Vector weights;
  double total;
  ColumnScales scales;
};

/// The value at this share of the way through those that are not NaN; NaN if all are.
double quantile(Vector values, double share);

/// The points are about their medians. NaN is left out.
ColumnScales column_scales(const Matrix& points);

struct Draw {
  std::vector<Index> rows;  ///< Ascending.
  Vector weights;           ///< With these, the rows stand for all.
};

/// At most `most` of the rows. Heavy ones are likelier; no weights means equal ones.
Draw draw_rows(Index count, std::span<const double> weights, Index most, RandomKey key);

}  // namespace planted
