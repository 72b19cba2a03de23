#include "arrays.hpp"

#include <fmt/format.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "planted/error.hpp"
#include "planted/files.hpp"

namespace planted::python {
namespace {

/// It is empty for a type without one, such as dates, which the library then refuses.
struct HeldBuffer {
  Py_buffer facts = {};

  explicit HeldBuffer(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &facts, PyBUF_STRIDES) == 0) return;
    PyErr_Clear();
    facts = {};
  }
  HeldBuffer(const HeldBuffer&) = delete;
  HeldBuffer(HeldBuffer&&) = delete;
  HeldBuffer& operator=(const HeldBuffer&) = delete;
  HeldBuffer& operator=(HeldBuffer&&) = delete;
  ~HeldBuffer() { PyBuffer_Release(&facts); }
};

/// Writes every `stride`th place.
void put_indices(nb::handle indices, std::span<std::uint32_t> out, std::size_t stride) {
  const auto put = [&](const auto& array) {
    for (std::size_t at = 0; const Index index : span_of(array)) {
      if (!std::in_range<std::uint32_t>(index))
        throw InputError(fmt::format("an index is {}; it must be from 0 to 2^32 - 1", index));
      out[stride * at++] = static_cast<std::uint32_t>(index);
    }
  };
  if (ArrayOf<std::int32_t> narrow; nb::try_cast(indices, narrow, false)) return put(narrow);
  put(nb::cast<ArrayOf<Index>>(indices));
}

CoordinateTensor coordinates_of(nb::handle listed) {
  CoordinateTensor tensor{.shape = nb::cast<Shape>(listed.attr("shape")),
                          .values = doubles_of(listed.attr("values"))};
  const std::size_t order = nb::len(nb::object(listed.attr("indices")));
  const std::size_t count = tensor.values.size();
  tensor.indices.resize(order * count);
  for (std::size_t mode = 0; const nb::handle indices : listed.attr("indices")) {
    if (nb::len(indices) != count || order != tensor.shape.size()) {
      throw InputError(fmt::format("there must be {} lists of indices, of {} each like the values",
                                   tensor.shape.size(), count));
    }
    if (count > 0) put_indices(indices, std::span(tensor.indices).subspan(mode++), order);
  }
  return tensor;
}

Hypergraph hypergraph_of(nb::handle edges) {
  const auto ends = nb::cast<ArrayOf<Index>>(edges.attr("ends"));
  Hypergraph graph{
      .nodes = nb::cast<Index>(edges.attr("nodes")),
      .members = std::vector<std::uint32_t>(nb::len(nb::object(edges.attr("members")))),
      .ends = {ends.data(), ends.data() + ends.size()}};
  put_indices(edges.attr("members"), graph.members, 1);
  if (!edges.attr("weights").is_none()) graph.weights = doubles_of(edges.attr("weights"));
  return graph;
}

}  // namespace

Tensor tensor_of(nb::handle array) {
  const auto buffer = std::make_shared<HeldBuffer>(array);
  const Py_buffer& facts = buffer->facts;
  const bool by_rows = facts.obj == nullptr || PyBuffer_IsContiguous(&facts, 'C') != 0;
  if (!by_rows && PyBuffer_IsContiguous(&facts, 'F') == 0) return tensor_of(array.attr("copy")());
  const nb::str type(array.attr("dtype").attr("str"));
  const std::string_view spelling = type.c_str();
  Tensor tensor = [&] {
    const nb::gil_scoped_release released;
    return read_entries({static_cast<const char*>(facts.buf), static_cast<std::size_t>(facts.len)},
                        spelling, Shape(facts.shape, facts.shape + facts.ndim),
                        by_rows ? Layout::c : Layout::fortran);
  }();
  if (!tensor.storage) tensor.storage = buffer;
  return tensor;
}

std::vector<double> doubles_of(nb::handle values) {
  const Tensor list = tensor_of(values);
  if (list.view.shape.size() != 1) throw InputError("values and weights must be flat lists");
  const auto copy = [&](const auto* first) {
    return std::vector<double>(first, first + list.view.shape[0]);
  };
  return std::visit(copy, list.view.data);
}

Table::Table(nb::handle values) {
  if (PyObject_CheckBuffer(values.ptr()) != 0) {
    entries_ = tensor_of(values);
    view_ = entries_.view;
    return;
  }
  starts_ = nb::cast<ArrayOf<Index>>(values.attr("indptr"));
  columns_ = nb::cast<ArrayOf<std::int32_t>>(values.attr("indices"));
  entries_ = tensor_of(values.attr("data"));
  const std::span entries(std::get<const double*>(entries_.view.data), entries_.view.shape.at(0));
  view_ = {SparseRows{span_of(starts_), span_of(columns_), entries},
           nb::cast<Shape>(values.attr("shape"))};
}

RecoverInput input_of(nb::handle values) {
  if (PyObject_CheckBuffer(values.ptr()) != 0) return {tensor_of(values)};
  if (nb::hasattr(values, "ends")) return {hypergraph_of(values)};
  return {coordinates_of(values)};
}

nb::object array_of(const Tensor& tensor, Access access) {
  const TensorView& view = tensor.view;
  return std::visit(
      [&]<class Entry>(const Entry* entries) {
        return access == Access::read
                   ? array_on(entries, view.shape, tensor.storage, view.layout)
                   : array_on(const_cast<Entry*>(entries), view.shape, tensor.storage, view.layout);
      },
      view.data);
}

nb::tuple edges_of(Hypergraph& hypergraph) {
  const nb::object weights = hypergraph.weights.empty() ? nb::none() : array_of(hypergraph.weights);
  return nb::make_tuple(array_of(hypergraph.members), array_of(hypergraph.ends), hypergraph.nodes,
                        weights);
}

}  // namespace planted::python
