#pragma once

#include <span>
#include <vector>

#include "core/monitor.hpp"
#include "tensor/residual.hpp"

namespace planted {

/// An array with nothing missing and nothing removed, whose largest magnitude is known.
struct PlainArray {
  PlainArray(Tensor given, double largest);
  /// Measures it.
  PlainArray(Tensor given, Monitor& monitor);
  PlainArray(std::vector<double> entries, const Shape& shape, Layout layout, Monitor& monitor);

  /// A copy of the block that the supports span.
  [[nodiscard]] PlainArray block(std::span<const Factor> supports, Monitor& monitor) const;

  Tensor tensor;
  Residual residual;
};

}  // namespace planted
