#pragma once

#include <vector>

#include "cluster/mixture.hpp"

// The expectation step: which part each point belongs to, and the sums that refit the parts.
namespace planted {

/// Points are taken this many at a time, and quickest if those lie near each other.
inline constexpr Index tile_rows = 32;

/// The columns of a matrix with a row for each point.
inline constexpr Index nearest_part = 0;
inline constexpr Index squared_distance = 1;
inline constexpr Index stray_chance = 2;
inline constexpr Index log_density = 3;
/// From a part drawn by the point's chances, or -1 for the background. Only if asked for.
inline constexpr Index drawn_distance = 4;
inline constexpr Index best_chance = 5;
inline constexpr Index finding_count = 6;

/// Hard gives each point to its likeliest part alone.
enum class Assignment { soft, soft_and_drawn, hard };
enum class Sums { none, diagonal, dense };

/// A mixture as the kernel reads it. Part j's weighted density is proportional to
/// (heights[j] (1 + distance^2 / freedom))^-exponent.
struct Densities {
  /// Chances below exp(-depth) times the best one count as zero.
  Densities(const Mixture& mixture, double depth);

  Index width;
  Index parts;
  int exponent;
  double freedom;
  double cutoff;
  double log_top = 0;
  double background;  ///< In the units of the heights.
  Assignment assignment = Assignment::soft;
  Vector heights;
  Matrix means;    ///< A column each, as for the next two.
  Matrix factors;  ///< Whiteners: packed triangles, diagonals, or one number if round.
  Matrix offsets;  ///< Minus the whitened means; if round, before that number.
  Vector shared;   ///< A packed triangle that acts before the diagonals, if not empty.
};

/// Some whole tiles of a matrix with a row for each point, and where the results go.
struct Batch {
  const Matrix* points;
  Index first;
  Index end;
  Matrix* findings;
  Matrix* chances = nullptr;        ///< If wanted: a column for each part, zero beforehand.
  const Vector* weights = nullptr;  ///< Needed for sums.
  Sums kind = Sums::none;
  /// A column for each part: its weight, then the sums of 1, x and x x' about its mean, in which
  /// Student's distribution gives far points less weight. They are added to.
  Matrix* sums = nullptr;
};

Index sum_count(Sums kind, Index width);

void expect(const Densities& densities, const Batch& batch);

}  // namespace planted
