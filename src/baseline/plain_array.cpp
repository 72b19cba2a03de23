#include "baseline/plain_array.hpp"

#include <memory>
#include <utility>

#include "core/buffer.hpp"
#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

Tensor owning_tensor(std::vector<double> entries, const Shape& shape, Layout layout) {
  const auto storage = std::make_shared<const std::vector<double>>(std::move(entries));
  return {{storage->data(), shape, layout}, storage};
}

template <class Entry>
Tensor gather_block(const Entry* data, const Geometry& whole, Layout layout,
                    std::span<const Factor> supports, Monitor& monitor) {
  Shape shape(whole.order());
  for (int mode = 0; mode < whole.order(); ++mode)
    shape[mode] = std::ssize(factor_of(supports, mode).support);
  const Geometry part(shape, layout);
  const int along = part.contiguous_mode();
  const std::vector<Index>& columns = factor_of(supports, along).support;
  const Index length = shape[along];
  const auto copy = allocate_buffer<Entry>(part.cells());
  parallel_ranges(part.cells() / length, divide_up(1 << 17, length), [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    Cell cell = part.cell(begin * length);
    Entry* out = copy.get() + (begin * length);
    for (Index row = begin; row < end; ++row, part.next_row(cell)) {
      const Entry* source = data;
      for (int mode = 0; mode < whole.order(); ++mode) {
        if (mode != along)
          source += factor_of(supports, mode).support[cell[mode]] * whole.stride(mode);
      }
      for (const Index column : columns) *out++ = source[column];
    }
  });
  return {{static_cast<const Entry*>(copy.get()), shape, layout}, copy};
}

}  // namespace

PlainArray::PlainArray(Tensor given, double largest)
    : tensor(std::move(given)), residual(tensor.view) {
  residual.set_largest(largest);
}

PlainArray::PlainArray(Tensor given, Monitor& monitor) : PlainArray(std::move(given), 0) {
  residual.measure(monitor);
}

PlainArray::PlainArray(std::vector<double> entries, const Shape& shape, Layout layout,
                       Monitor& monitor)
    : PlainArray(owning_tensor(std::move(entries), shape, layout), monitor) {}

PlainArray PlainArray::block(std::span<const Factor> supports, Monitor& monitor) const {
  const auto gather = [&](const auto* data) {
    return gather_block(data, residual.geometry(), tensor.view.layout, supports, monitor);
  };
  return {std::visit(gather, tensor.view.data), monitor};
}

}  // namespace planted
