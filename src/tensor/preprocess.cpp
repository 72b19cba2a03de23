#include "tensor/preprocess.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

struct KnownMean {
  double sum = 0;
  double count = 0;

  void add(double value, double gain = 1) {
    sum += std::isnan(value) ? 0 : gain * value;
    count += std::isnan(value) ? 0 : gain * gain;
  }
  [[nodiscard]] double value() const { return count > 0 ? sum / count : 0; }
};

/// The array as a stack of matrices whose rows are the indices of one mode.
class Stack {
 public:
  Stack(double* entries, const Geometry& geometry, Index mode)
      : entries_(entries),
        rows_(geometry.shape()[mode]),
        columns_(geometry.stride(static_cast<int>(mode))),
        matrices_(geometry.cells() / (rows_ * columns_)) {}

  /// Takes from each column the best multiple of the rows' gains, and returns the largest.
  [[nodiscard]] double centre_columns(std::span<const double> gains) const {
    const Index tiles = divide_up(columns_, piece);
    const Index grain = divide_up(piece * piece, rows_ * std::min(columns_, piece));
    std::vector<double> largest(divide_up(matrices_ * tiles, grain));
    parallel_ranges(matrices_ * tiles, grain, [&](Index begin, Index end) {
      std::vector<KnownMean> means;
      for (Index tile = begin; tile < end; ++tile) {
        const Index left = tile % tiles * piece;
        means.assign(std::min(piece, columns_ - left), {});
        const auto each = [&](const auto& visit) {
          for (Index row = 0; row < rows_; ++row) {
            double* entry = at(tile / tiles, row) + left;
            for (std::size_t column = 0; column < means.size(); ++column) {
              visit(means[column], entry[column], gains[row]);
            }
          }
        };
        each([](KnownMean& mean, double entry, double gain) { mean.add(entry, gain); });
        for (KnownMean& mean : means) {
          mean = {mean.value(), 1};
          largest[begin / grain] = std::max(largest[begin / grain], std::abs(mean.sum));
        }
        each([](const KnownMean& mean, double& entry, double gain) { entry -= gain * mean.sum; });
      }
    });
    return std::ranges::max(largest);
  }

  /// Multiplies the gains as it does the rows, and returns the largest relative change.
  /// A slice within `rounding` of zero becomes zero.
  [[nodiscard]] double scale_rows(double rounding, std::span<double> gains) const {
    const Index grain = divide_up(piece, columns_);
    std::vector<double> changes(rows_);
    parallel_ranges(rows_, grain, [&](Index begin, Index end) {
      std::vector<KnownMean> squares(end - begin);
      const auto each = [&](const auto& visit) {
        for (Index matrix = 0; matrix < matrices_; ++matrix) {
          for (Index row = begin; row < end; ++row) {
            for (Index column = 0; column < columns_; ++column) {
              visit(squares[row - begin], at(matrix, row)[column]);
            }
          }
        }
      };
      each([](KnownMean& square, double entry) { square.add(entry * entry); });
      for (Index row = begin; row < end; ++row) {
        const double level = std::sqrt(squares[row - begin].value());
        squares[row - begin].sum = level > rounding ? 1 / level : 0;
        gains[row] *= squares[row - begin].sum;
        changes[row] = level > rounding ? std::abs(level - 1) : 0;
      }
      each([](const KnownMean& gain, double& entry) { entry *= gain.sum; });
    });
    return std::ranges::max(changes);
  }

 private:
  static constexpr Index piece = 256;

  [[nodiscard]] double* at(Index matrix, Index row) const {
    return entries_ + (((matrix * rows_) + row) * columns_);
  }

  double* entries_;
  Index rows_;
  Index columns_;
  Index matrices_;
};

std::shared_ptr<double> copy_in_units(const Residual& array, double unit, Monitor& monitor) {
  auto copy = allocate_buffer<double>(array.geometry().cells());
  for_each_strip(array, monitor, [&](const Strip& strip) {
    std::visit(
        [&](auto run) {
          std::ranges::transform(run, copy.get() + strip.offset,
                                 [&](double entry) { return entry / unit; });
        },
        strip.entries);
  });
  return copy;
}

}  // namespace

Tensor centre_and_scale(const TensorView& view, std::span<const Index> centred,
                        std::span<const Index> scaled, Monitor& monitor) {
  constexpr int most_turns = 50;
  Residual array(view);
  array.measure(monitor);
  const Geometry& geometry = array.geometry();
  // Scaling forgets the units, and squares of the entries as they are could overflow.
  const auto copy =
      copy_in_units(array, scaled.empty() || array.largest() == 0 ? 1 : array.largest(), monitor);

  std::vector<std::vector<double>> gains;
  for (const Index size : view.shape) gains.emplace_back(size, 1);
  const auto centre = [&] {
    double largest = 0;
    for (const Index mode : centred) {
      largest = std::max(largest, Stack(copy.get(), geometry, mode).centre_columns(gains[mode]));
    }
    return largest;
  };
  const double first_mean = centre();
  // In the long run a weighted mean would collapse onto the quietest slice.
  const bool weighted = std::ranges::find_first_of(centred, scaled) != centred.end();
  int turns = weighted ? 4 : most_turns;
  if (scaled.empty() && centred.size() == 1) turns = 0;
  for (int turn = 0; turn < turns; ++turn) {
    monitor.throw_if_cancelled();
    double change = 0;
    for (const Index mode : scaled) {
      change = std::max(
          change, Stack(copy.get(), geometry, mode).scale_rows(1e-14 * first_mean, gains[mode]));
      const double largest = std::max(1e-300, std::ranges::max(gains[mode]));
      for (double& gain : gains[mode]) gain /= largest;
    }
    if (centre() <= 1e-9 * (scaled.empty() ? first_mean : 1) && change <= 1e-6) break;
  }
  return {{static_cast<const double*>(copy.get()), view.shape, view.layout}, copy};
}

std::optional<Tensor> without_odd_diagonal(const TensorView& view, Monitor& monitor) {
  constexpr Index least_side = 8;
  constexpr double odd_deviations = 3;
  const Index side = view.shape[0];
  if (view.shape != Shape{side, side} || side < least_side) return {};
  const Residual array(view);
  std::vector<Cell> diagonal(side);
  for (Index index = 0; index < side; ++index) diagonal[index] = {index, index};
  std::vector<double> on = array.at(diagonal);
  if (std::ranges::any_of(on, [](double entry) { return !std::isfinite(entry); })) return {};
  std::vector<double> entries = array.at(sample_cells(view.shape, 1024));
  const double usual = median_of(entries);
  for (double& entry : entries) entry -= usual;
  const double distance = std::abs(median_of(on) - usual);
  // Rare counts have no deviation, and their diagonal is odd only if most of it differs.
  if (distance <= odd_deviations * robust_deviation(entries)) return {};

  const auto copy = copy_in_units(array, 1, monitor);
  for (Index index = 0; index < side; ++index) {
    copy.get()[index * (side + 1)] = std::numeric_limits<double>::quiet_NaN();
  }
  return Tensor{{static_cast<const double*>(copy.get()), view.shape, view.layout}, copy};
}

}  // namespace planted
