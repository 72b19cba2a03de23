#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <span>
#include <vector>

#include "planted/coordinate_files.hpp"

// Arrays on their way in and out. Those of float32 and float64 are not copied.
namespace planted::python {

namespace nb = nanobind;

template <class Entry>
using ArrayOf = nb::ndarray<const Entry, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Entry>
std::span<const Entry> span_of(const ArrayOf<Entry>& array) {
  return {array.data(), array.size()};
}

/// A NumPy array of any real type and strides. Destroy it with the interpreter's lock held.
Tensor tensor_of(nb::handle array);

/// A copy of a vector's entries.
std::vector<double> doubles_of(nb::handle values);

/// A dense array, or a SciPy matrix in compressed rows.
class Table {
 public:
  explicit Table(nb::handle values);

  [[nodiscard]] const TableView& view() const { return view_; }

 private:
  ArrayOf<Index> starts_;
  ArrayOf<std::int32_t> columns_;
  Tensor entries_;
  TableView view_;
};

/// An array, or the package's Coordinates or Hypergraph.
RecoverInput input_of(nb::handle values);

/// A NumPy array on memory that the owner keeps alive. Const entries make it read-only.
template <class Entry>
nb::object array_on(Entry* entries, const Shape& shape, std::shared_ptr<const void> owner,
                    Layout layout = Layout::c) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule keeper(new Owner(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  return nb::ndarray<nb::numpy, Entry>(entries, sizes.size(), sizes.data(), keeper, nullptr,
                                       nb::dtype<Entry>(), nb::device::cpu::value, 0,
                                       layout == Layout::c ? 'C' : 'F')
      .cast();
}

/// Takes the entries, as a vector, or with `rows` as a matrix in C order.
template <class Entry>
nb::object array_of(std::vector<Entry>& entries, Index rows = -1) {
  const auto kept = std::make_shared<std::vector<Entry>>(std::exchange(entries, {}));
  const Index size = std::ssize(*kept);
  return array_on(kept->data(),
                  rows < 0 ? Shape{size} : Shape{rows, size / std::max<Index>(1, rows)}, kept);
}

/// A file may be mapped, and its array must then be read-only.
enum class Access { read, write };
nb::object array_of(const Tensor& tensor, Access access);

/// The arguments of the package's Hypergraph.from_members.
nb::tuple edges_of(Hypergraph& hypergraph);

}  // namespace planted::python
