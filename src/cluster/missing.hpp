#pragma once

#include <vector>

#include "cluster/mixture.hpp"
#include "core/random.hpp"

// Rows with missing cells, which are NaN.
namespace planted {

/// What the mixture makes of a row from the cells that it has.
class PartialRow {
 public:
  /// The ranges are the background's. The mixture outlives this.
  PartialRow(const Mixture& mixture, const Vector& log_ranges, const Vector& row);

  /// For each part, and last for the background.
  [[nodiscard]] const Vector& chances() const { return chances_; }
  [[nodiscard]] double log_density() const { return log_density_; }
  /// Fills the missing cells with a draw from their distribution, given the others. Leaves them as
  /// they are if the draw is the background. The noise is standard normal, one for each column.
  void draw(RandomStream& random, const Vector& noise, Vector& filled) const;

 private:
  const Mixture& mixture_;
  std::vector<Index> missing_;
  Vector chances_;
  double log_density_ = 0;
  Vector distances_;
  Matrix expected_;               ///< The missing cells' offsets from each part's mean.
  std::vector<Ellipsoid> tight_;  ///< For each form, their precision.
};

/// Takes each missing cell from the nearest of some other rows, which needs no model.
Matrix filled_from_neighbours(const Matrix& points, const Vector& spreads, RandomKey key);

/// Draws the cells that the points lack afresh, in a copy that is already filled.
void redraw_missing(const Matrix& points, const Mixture& mixture, const Vector& ranges,
                    RandomKey key, Matrix& filled);

}  // namespace planted
