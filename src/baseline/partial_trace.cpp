// The spectral method of Hopkins, Schramm, Shi and Steurer. It reads Y itself, since a partial
// trace of Sym(Y) is the symmetrised mean of Y's partial traces, and those touch few of its
// entries.
#include <algorithm>
#include <utility>

#include "baseline/methods.hpp"
#include "core/counting.hpp"
#include "core/dense_floats.hpp"
#include "core/parallel.hpp"
#include "tensor/multisets.hpp"
#include "tensor/table.hpp"

namespace planted {
namespace {

/// The offsets of a cube's cells, for these strides.
std::vector<Index> cube_offsets(std::span<const Index> strides, Index side) {
  std::vector<Index> offsets{0};
  for (const Index stride : strides) {
    for (const Index outer : std::exchange(offsets, {})) {
      for (Index index = 0; index < side; ++index) offsets.push_back(outer + (index * stride));
    }
  }
  return offsets;
}

/// One way to pair modes, and the strides of the modes that it keeps.
struct Pairing {
  std::vector<Index> traced;  ///< The offsets summed over.
  Index slice_stride;
  std::vector<Index> in_slice;  ///< The offsets of the other kept modes' cells.
};

std::vector<Pairing> pairings_of(const Geometry& geometry, int kept) {
  const Index side = geometry.shape()[0];
  const int pairs = (geometry.order() - kept) / 2;
  // A mode's label is the number of its pair, or `pairs` if it is kept.
  std::vector<Index> labels(geometry.order());
  for (int place = 0; place < geometry.order(); ++place) labels[place] = std::min(place / 2, pairs);
  std::vector<Pairing> pairings;
  for_each_order(labels, [&] {
    const bool renamed = pairs == 2 && std::ranges::find(labels, 1) < std::ranges::find(labels, 0);
    if (renamed) return;
    std::vector<Index> strides(pairs);
    for (int place = 0; place < geometry.order(); ++place) {
      const Index stride = geometry.stride(geometry.stored_mode(place));
      if (labels[place] == pairs) {
        strides.push_back(stride);
      } else {
        strides[labels[place]] += stride;
      }
    }
    pairings.push_back({cube_offsets(std::span(strides).first(pairs), side), strides[pairs],
                        cube_offsets(std::span(strides).subspan(pairs + 1), side)});
  });
  return pairings;
}

/// The sum over all ways to trace the array down to `kept` modes, up to scale.
std::vector<double> traced_entries(const PlainArray& array, int kept, Monitor& monitor) {
  const Index side = array.residual.geometry().shape()[0];
  const std::vector<Pairing> pairings = pairings_of(array.residual.geometry(), kept);
  const Index slice = std::ssize(pairings[0].in_slice);
  const double scale = scale_to(1, array.residual.largest());
  std::vector<double> sums(side * slice);
  const auto add_slice = [&](const auto* data, const Pairing& pairing, Index index) {
    double* const out = &sums[index * slice];
    for (const Index traced : pairing.traced) {
      const auto* corner = data + (index * pairing.slice_stride) + traced;
      for (Index at = 0; at < slice; ++at) out[at] += scale * corner[pairing.in_slice[at]];
    }
  };
  const Index grain = divide_up(1 << 13, slice * std::ssize(pairings[0].traced));
  parallel_ranges(side, grain, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    for (const Pairing& pairing : pairings) {
      for (Index index = begin; index < end; ++index) {
        std::visit([&](const auto* data) { add_slice(data, pairing, index); },
                   array.tensor.view.data);
      }
    }
  });
  return sums;
}

PlainArray traced_down(const PlainArray& array, int kept, Monitor& monitor) {
  return {traced_entries(array, kept, monitor), Shape(kept, array.tensor.view.shape[0]), Layout::c,
          monitor};
}

/// At order 3, a matrix whose symmetric part is the sum of Sym(Y)'s slices times their traces. One
/// pass contracts each of Y's three modes with the traces.
PlainArray slices_by_traces(const PlainArray& array, Monitor& monitor) {
  constexpr Index most_tasks = 8;
  const Index side = array.tensor.view.shape[0];
  std::vector<double> exact_traces = traced_entries(array, 1, monitor);
  normalise(exact_traces);
  const std::vector<float> traces(exact_traces.begin(), exact_traces.end());
  const double scale = scale_to(1, array.residual.largest());
  const Index grain = std::max(divide_up(side, most_tasks), divide_up(1 << 17, side * side));
  const Index band_rows = 4 * divide_up(768, side);  // A band stays in the first cache.
  std::vector<Eigen::MatrixXf> parts(divide_up(side, grain));
  parallel_ranges(side, grain, [&](Index begin, Index end) {
    Eigen::MatrixXf& sum = parts[begin / grain].setZero(side, side);
    std::vector<float> band(band_rows * side);
    std::vector<float> dots(band_rows);
    std::vector<double> unused;
    for (Index slab = begin; slab < end; ++slab) {
      monitor.throw_if_cancelled();
      for (Index top = 0; top < side; top += band_rows) {
        const FloatRows rows{band.data(), std::min(band_rows, side - top), side};
        const Index first = ((slab * side) + top) * side;
        const Index cells = rows.rows * side;
        encode(array.residual.read(first, first + cells, unused), scale, Write::replace,
               band.data());
        encode(std::span<const float>(band).first(cells), traces[slab], Write::add, &sum(0, top));
        add_transposed_product(rows, &traces[top], &sum(0, slab));
        multiply_floats(rows, traces.data(), dots.data());
        sum.col(slab).segment(top, rows.rows) += Eigen::VectorXf::Map(dots.data(), rows.rows);
      }
    }
  });
  std::vector<double> entries(side * side);
  for (const Eigen::MatrixXf& part : parts)
    Eigen::MatrixXd::Map(entries.data(), side, side) += part.cast<double>();
  return {std::move(entries), {side, side}, Layout::c, monitor};
}

PlainArray trace_matrix(const PlainArray& array, Monitor& monitor) {
  const int order = array.residual.order();
  if (order == 2) return array;
  if (order == 3) return slices_by_traces(array, monitor);
  return trace_matrix(traced_down(array, 2 + (order % 2), monitor), monitor);
}

}  // namespace

Proposal by_partial_trace(const BaselineTask& task) {
  SpikeProblem on_matrix = task.problem;
  on_matrix.order = 2;
  // At odd order the strength enters squared.
  if (!task.problem.strength_has_sign()) on_matrix.sign = 1;
  return by_spectral(
      {trace_matrix(task.array, task.monitor), on_matrix, task.options, task.sigma, task.monitor});
}

}  // namespace planted
