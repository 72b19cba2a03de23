#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace planted {

using Index = std::int64_t;
using Shape = std::vector<Index>;

/// Whether the last index (C) or the first (Fortran) varies fastest in memory.
enum class Layout { c, fortran };

/// Compressed sparse rows. Cells that are not listed are zero, and repeated ones add up.
struct SparseRows {
  std::span<const Index> starts;  ///< Where each row begins in the lists, and where the last ends.
  std::span<const std::int32_t> columns;
  std::span<const double> values;
};

/// A matrix that somebody else owns. A sparse one is expanded a few rows at a time.
struct TableView {
  std::variant<const float*, const double*, SparseRows> data;
  Shape shape;
  Layout layout = Layout::c;  ///< Of a dense one.
};

/// A dense, contiguous array that somebody else owns. The library never writes to it.
struct TensorView {
  std::variant<const float*, const double*> data;
  Shape shape;
  Layout layout = Layout::c;

  operator TableView() const {
    return std::visit([&](auto entries) { return TableView{entries, shape, layout}; }, data);
  }
};

/// An array together with the memory or mapped file that holds it. Copies share the entries.
struct Tensor {
  TensorView view;
  std::shared_ptr<const void> storage;
};

}  // namespace planted
