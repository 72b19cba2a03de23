#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "planted/simulate.hpp"

namespace planted {

/// Automatic is a line for pancakes, else a simplex if k <= d + 1, else a grid.
enum class CenterLayout { automatic, simplex, grid, random, line };

constexpr std::array<std::string_view, 5> names(CenterLayout /*tag*/) {
  return {"auto", "simplex", "grid", "random", "line"};
}

/// Lengths are in standard deviations of the plain Gaussian noise, which the ratios only widen.
/// The families can be combined.
struct SimulateMixtureOptions {
  Index n = 0;            ///< Required; points, outliers included.
  Index d = 2;            ///< Coordinates.
  Index k = 2;            ///< Clusters.
  double separation = 8;  ///< The least distance between centres.
  CenterLayout layout = CenterLayout::automatic;
  double pancakes = 1;    ///< The width across the line of centres, over that along it.
  double elongation = 1;  ///< Longest axis over shortest; each cluster is turned at random.
  double skew = 0;        ///< If positive, the noise is exp(skew Gaussian), standardised.
  std::optional<double> student_t = {};  ///< Degrees of freedom of multivariate t noise.
  double size_ratio = 1;                 ///< The last cluster's size over the first's.
  double scale_ratio = 1;                ///< The last cluster's width over the first's.
  double unit_ratio = 1;                 ///< Multiplies the last column, and those between by less.
  double offset = 0;                     ///< Then added to every entry.
  double outliers = 0;                   ///< Their share of the points.
  Index clumps = 0;                      ///< That the outliers form; 0 scatters them.
  double missing = 0;                    ///< Each cell's chance of NaN. Every row keeps a cell.
  Precision precision = Precision::float32;
  std::uint64_t seed = 0;
  Control control = {};  ///< A simulation that is cut short has no points.
};

struct SimulatedMixture {
  Status status = Status::done;
  Tensor points = {};                             ///< n by d, in random order.
  std::vector<int> labels = {};                   ///< -1 for an outlier.
  std::vector<std::vector<double>> centers = {};  ///< In the units of the points.
  std::vector<Index> sizes = {};
  Index outliers = 0;
  SimulateMixtureOptions settings = {};  ///< The options as used: the layout is decided.
  double seconds = 0;
};

/// Throws InputError.
[[nodiscard]] SimulatedMixture simulate_mixture(const SimulateMixtureOptions& options);

/// The truth, without the labels (docs/formats.md).
[[nodiscard]] std::string to_json(const SimulatedMixture& simulated);

}  // namespace planted
