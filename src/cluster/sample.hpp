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
  /// The ranges, widened so that the background is thinner than one Gaussian over all the values.
  Vector widths;
  Vector steps;   ///< Of the grid that the values lie on, or 0.
  Vector floors;  ///< The variance of the rounding that the values show.
};

/// A part's mean is then mostly its own points' noise, and so they never leave it.
inline bool is_wide(Index rows, Index columns) {
  return columns > std::max(rows, 2 * most_dense_columns);
}

/// The weighted points that a mixture is fitted to. Rows of no weight follow them: probes, which
/// are spread evenly over the columns' ranges and fill the last tile.
struct Sample {
  /// The weights are capped, since a heavy row is still one observation, and scaled to add up to
  /// the number of equal ones that would be as informative.
  Sample(const MatrixView& rows, const Vector& row_weights, ColumnScales column_scales);

  [[nodiscard]] Index width() const { return points.cols(); }
  [[nodiscard]] bool allows_dense() const;
  /// The information criterion's charge for one parameter.
  [[nodiscard]] double price() const { return std::log(std::max(total, 3.0)) / 2; }
  /// The same for a mean. Of many columns, most tell little about any one part, and the full
  /// charge for each would hide plain clusters.
  [[nodiscard]] double mean_price() const;
  /// With fewer degrees of freedom, a part could gain without limit by shrinking onto one point.
  /// A wide sample gets too few steps for that.
  [[nodiscard]] int least_freedom(Index parts) const {
    if (is_wide(count, width())) return 0;
    return static_cast<int>(std::min<Index>(4 * width() * parts / count, 1'000'000));
  }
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

/// The columns in which so many rows share each value that it would pass for a clump.
std::vector<Index> coarse_columns(const ColumnScales& scales, Index rows);

/// The rows to keep, so that if most are exact copies the typical one occurs once.
std::vector<Index> without_copies(const Matrix& points, const ColumnScales& scales);

struct Draw {
  std::vector<Index> rows;  ///< Ascending.
  Vector weights;           ///< With these, the rows stand for all.
};

/// At most `most` of the rows. Heavy ones are likelier; no weights means equal ones.
Draw draw_rows(Index count, std::span<const double> weights, Index most, RandomKey key);

}  // namespace planted
