#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

namespace planted {

using Index = std::int64_t;
using Shape = std::vector<Index>;

/// Whether the last index (C) or the first (Fortran) varies fastest in memory.
enum class Layout { c, fortran };

/// A dense, contiguous array that somebody else owns. The library never writes to it.
struct TensorView {
  std::variant<const float*, const double*> data;
  Shape shape;
  Layout layout = Layout::c;
};

/// An array together with the memory or mapped file that holds it. Copies share the entries.
struct Tensor {
  TensorView view;
  std::shared_ptr<const void> storage;
};

}  // namespace planted
