// The methods that keep the k largest entries of one matrix's leading vector.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "baseline/leading_vectors.hpp"
#include "baseline/methods.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "spike/largest_entries.hpp"
#include "tensor/general_table.hpp"
#include "tensor/symmetric_table.hpp"

namespace planted {
namespace {

/// Calls visit(rank, ascending elements) for each multiset of a size, given the cells it will
/// touch.
template <class Visit>
void for_each_multiset(const Multisets& multisets, int size, Index cells, Monitor& monitor,
                       Visit visit) {
  parallel_ranges(multisets.count(size), divide_up(1 << 17, cells), [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    Cell cell = multisets.unrank(size, begin);
    const auto elements = std::span(cell).first(size);
    for (Index rank = begin; rank < end; ++rank, Multisets::advance(elements))
      visit(rank, elements);
  });
}

/// The leading singular vector of the array unfolded along one mode.
std::vector<double> vector_along(const Residual& array, int mode, Monitor& monitor) {
  return leading_singular_vector({GeneralTable(array, mode, nullptr, monitor).fibres(mode)},
                                 monitor);
}

/// The same for Sym(Y). A row of the table is the sum of `orderings` equal rows of the unfolding,
/// so dividing it by the root of that number keeps the Gram matrix.
std::vector<double> symmetric_vector(const Residual& array, int sign, Monitor& monitor) {
  const SymmetricTable table(array, nullptr, monitor);
  const RowMatrix matrix{table.fibres(0), table.first_unfolding_row()};
  if (array.order() == 2) return leading_eigenvector(matrix, sign, monitor);
  const Index side = matrix.fibres.length();
  for_each_multiset(table.multisets(), array.order() - 1, side, monitor,
                    [&](Index rank, std::span<const Index> elements) {
                      const auto gain = static_cast<float>(1 / std::sqrt(orderings(elements)));
                      auto* const row = matrix.fibres.row<float>(matrix.first_row + rank);
                      for (float& entry : std::span(row, side)) entry *= gain;
                    });
  return leading_singular_vector(matrix, monitor);
}

/// Sym(Y) unfolded with `half` modes across, on the symmetric tensors. Those have a basis of
/// multisets, and `roots` holds the root of each column's number of orderings.
Fibres square_unfolding(const SymmetricTable& table, int order, std::span<const float> roots,
                        Monitor& monitor) {
  const Multisets& multisets = table.multisets();
  const int half = order / 2;
  const Index length = std::ssize(roots);
  Fibres matrix = Fibres::allocate<float>(multisets.count(order - half), length);
  const auto fill_row = [&](Index rank, std::span<const Index> elements) {
    const double root = std::sqrt(orderings(elements));
    auto* const row = matrix.row<float>(rank);
    // Columns that differ only in their smallest index are consecutive, here and in the table.
    Cell tail_cell{};
    const auto tail = std::span(tail_cell).first(half - 1);
    Cell merged_cell{};
    const auto merged = std::span(merged_cell).first(order - 1);
    for (Index column = 0; column < length; column += tail[0] + 1, Multisets::advance(tail)) {
      std::ranges::merge(elements, tail, merged.begin());
      const float* const source = table.fibres(0).row<float>(multisets.number(merged));
      const auto gain = static_cast<float>(root / static_cast<double>(orderings(merged)));
      for (Index at = 0; at <= tail[0]; ++at)
        row[column + at] = gain * roots[column + at] * source[at];
    }
  };
  for_each_multiset(multisets, order - half, length, monitor, fill_row);
  return matrix;
}

/// From order 4 on, the square unfolding's leading vector is an array of half the order.
std::vector<double> symmetric_vector_by_halves(const Residual& array, int sign, Monitor& monitor) {
  const int order = array.order();
  const int half = order / 2;
  const SymmetricTable table(array, nullptr, monitor);
  const Multisets& multisets = table.multisets();
  std::vector<float> roots(multisets.count(half));
  for_each_multiset(multisets, half, 1, monitor, [&](Index rank, std::span<const Index> elements) {
    roots[rank] = static_cast<float>(std::sqrt(orderings(elements)));
  });
  const Fibres matrix = square_unfolding(table, order, roots, monitor);
  const std::vector<double> leading = order % 2 == 0 ? leading_eigenvector({matrix}, sign, monitor)
                                                     : leading_singular_vector({matrix}, monitor);

  const Geometry geometry(Shape(half, array.geometry().shape()[0]), Layout::c);
  std::vector<double> entries(geometry.cells());
  for_each_multiset(multisets, half, 1, monitor, [&](Index rank, std::span<const Index> elements) {
    Cell cell{};
    std::ranges::copy(elements, cell.begin());
    for_each_order(std::span(cell).first(half),
                   [&] { entries[geometry.offset(cell)] = leading[rank] / roots[rank]; });
  });
  const PlainArray folded(std::move(entries), geometry.shape(), Layout::c, monitor);
  return vector_along(folded.residual, half - 1, monitor);
}

/// How many of the first modes go on one side of the most nearly square unfolding.
int squarest_cut(const Shape& shape) {
  const Geometry geometry(shape, Layout::c);
  const auto longer_side = [&](int cut) {
    return std::max(geometry.stride(cut - 1), geometry.cells() / geometry.stride(cut - 1));
  };
  int best = 1;
  for (int cut = 2; cut < geometry.order(); ++cut) {
    if (longer_side(cut) < longer_side(best)) best = cut;
  }
  return best;
}

/// Appends the k largest entries of a vector for each mode of a singular vector, seen as an array.
void add_factors_of(std::vector<double> entries, const Shape& shape, const BaselineTask& task,
                    std::vector<Factor>& modes) {
  const auto add = [&](const std::vector<double>& vector) {
    modes.push_back(largest_entries(vector, task.problem.k[modes.size()]));
  };
  if (shape.size() == 1) return add(entries);
  const PlainArray folded(std::move(entries), shape, task.array.tensor.view.layout, task.monitor);
  for (int mode = 0; mode < std::ssize(shape); ++mode)
    add(vector_along(folded.residual, mode, task.monitor));
}

Proposal by_general_unfolding(const BaselineTask& task) {
  const TensorView& view = task.array.tensor.view;
  const auto cut = view.shape.begin() + squarest_cut(view.shape);
  const Shape first_modes(view.shape.begin(), cut);
  const Shape last_modes(cut, view.shape.end());
  const bool last_across = view.layout == Layout::c;
  const Shape& inner = last_across ? last_modes : first_modes;
  const Index length = std::reduce(inner.begin(), inner.end(), Index{1}, std::multiplies());
  const Fibres matrix = float_rows(task.array.residual, length, task.monitor);
  const std::vector<double> across = leading_singular_vector({matrix}, task.monitor);
  const std::vector<double> down = RowMatrix{matrix}.times(across);
  Proposal proposal;
  add_factors_of(last_across ? down : across, first_modes, task, proposal.modes);
  add_factors_of(last_across ? across : down, last_modes, task, proposal.modes);
  return proposal;
}

}  // namespace

Proposal by_spectral(const BaselineTask& task) {
  const SpikeProblem& problem = task.problem;
  const Residual& array = task.array.residual;
  if (problem.symmetric())
    return {{largest_entries(symmetric_vector(array, problem.sign, task.monitor), problem.k[0])}};
  if (problem.order == 2) return by_general_unfolding(task);
  Proposal proposal;
  for (int mode = 0; mode < problem.order; ++mode) {
    proposal.modes.push_back(
        largest_entries(vector_along(array, mode, task.monitor), problem.k[mode]));
  }
  return proposal;
}

Proposal by_unfolding(const BaselineTask& task) {
  const SpikeProblem& problem = task.problem;
  if (!problem.symmetric()) return by_general_unfolding(task);
  if (problem.order < 4) return by_spectral(task);
  const auto vector = symmetric_vector_by_halves(task.array.residual, problem.sign, task.monitor);
  return {{largest_entries(vector, problem.k[0])}};
}

Proposal by_covariance_thresholding(const BaselineTask& task) {
  const Index side = task.problem.sizes[0];
  const Index k = task.problem.k[0];
  const SymmetricTable table(task.array.residual, nullptr, task.monitor);
  const RowMatrix matrix{table.fibres(0), table.first_unfolding_row()};
  const double sparsity = static_cast<double>(side) / static_cast<double>(k * k);
  const double threshold = task.options.shrinkage.value() * task.sigma / std::numbers::sqrt2 *
                           std::sqrt(std::max(1.0, std::log(sparsity)));
  // The table holds 2 S, scaled so that no entry exceeds 2.
  const auto level = static_cast<float>(std::min(2 * table.scale() * threshold, 4.0));
  parallel_ranges(side * side, 1 << 17, [&](Index begin, Index end) {
    auto entries =
        Eigen::ArrayXf::Map(matrix.fibres.row<float>(matrix.first_row) + begin, end - begin);
    entries -= entries.min(level).max(-level);
  });
  return {{largest_entries(leading_eigenvector(matrix, task.problem.sign, task.monitor), k)}};
}

Proposal with_spectral_weights(const BaselineTask& task, std::vector<Factor> supports) {
  SpikeProblem on_block = task.problem;
  on_block.sizes = on_block.k;
  const Proposal inner = by_unfolding(
      {task.array.block(supports, task.monitor), on_block, task.options, task.sigma, task.monitor});
  for (int factor = 0; factor < on_block.factors(); ++factor)
    supports[factor].weights = inner.modes[factor].weights;
  return {std::move(supports)};
}

}  // namespace planted
