#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "planted/files.hpp"
#include "planted/info.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

using Path = std::filesystem::path;

TableOptions table_options(const Keywords& keywords) {
  TableOptions options{.threads = threads_of(keywords)};
  keywords.read("variable", options.variable);
  keywords.read("columns", options.columns);
  keywords.read("ignore", options.ignore);
  keywords.read("delimiter", options.delimiter);
  keywords.read("decimal", options.decimal);
  keywords.read("header", options.header);
  keywords.read("row_names", options.row_names);
  keywords.read("encoding", options.encoding);
  return options;
}

InputOptions input_options(const Keywords& keywords) {
  InputOptions options{table_options(keywords)};
  keywords.read("form", options.form);
  return options;
}

nb::object values_of(RecoverInput& input) {
  if (const auto* dense = std::get_if<Tensor>(&input.data)) return array_of(*dense, Access::read);
  if (auto* edges = std::get_if<Hypergraph>(&input.data)) return edges_of(*edges);
  auto& listed = std::get<CoordinateTensor>(input.data);
  const nb::object indices = array_of(listed.indices, std::ssize(listed.values));
  return nb::make_tuple(indices, array_of(listed.values), listed.shape);
}

nb::dict run_read(const Path& path, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  const InputOptions options = input_options(keywords);
  std::vector<Path> name_files;
  keywords.read("names", name_files);
  RecoverInput input;
  std::vector<ModeNames> modes;
  {
    const nb::gil_scoped_release released;
    input = read_recover_input(path, options);
    modes = names_of_input(input, name_files);
  }
  nb::list names;
  for (const auto& [title, indices] : modes) names.append(nb::make_tuple(title, indices));
  const nb::dict parts;
  parts["storage"] = input.data.index();
  parts["values"] = values_of(input);
  parts["names"] = names;
  parts["set_aside"] = input.set_aside;
  parts["remarks"] = input.remarks;
  return parts;
}

nb::dict run_read_table(const Path& path, nb::handle like, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  TableOptions options = table_options(keywords);
  keywords.read("weights", options.weights);
  bool covariance = false;
  keywords.read("covariance", covariance);
  if (!like.is_none()) options = options_like(Labelling(like).naming(), path, options);
  DataTable table = [&] {
    const nb::gil_scoped_release released;
    return (covariance ? read_covariance : read_table)(path, options);
  }();
  nb::list names;
  for (const auto* list : {&table.row_names, &table.names}) names.append(nb::make_tuple("", *list));
  const nb::dict parts;
  parts["values"] = array_of(table.values, Access::read);
  parts["names"] = names;
  parts["positions"] = table.positions;
  parts["chosen"] = naming_for(table, options).positions;
  parts["weights"] = options.weights ? array_of(table.weights) : nb::none();
  parts["set_aside"] = table.set_aside;
  parts["remarks"] = table.remarks;
  return parts;
}

nb::tuple run_read_labels(const Path& path, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  std::optional<std::string> column;
  TableOptions options;
  keywords.read("label_column", column);
  keywords.read("label_variable", options.variable);
  LabelList list = read_labels(path, column, options);
  return nb::make_tuple(array_of(list.labels), list.names);
}

nb::dict run_info(const Path& path, nb::dict arguments) {
  const InputOptions options = input_options(Keywords(std::move(arguments)));
  std::string text = [&] {
    const nb::gil_scoped_release released;
    return to_json(inspect(path, options));
  }();
  return answer({[text = std::move(text)](const Labelling&) { return text; }});
}

}  // namespace

void bind_reading(nb::module_& module) {
  module.def("read", run_read);
  module.def("read_table", run_read_table, nb::arg(), nb::arg().none(), nb::arg());
  module.def("read_labels", run_read_labels);
  module.def("info", run_info);
  module.def("write", [](const Path& path, const nb::bytes& bytes) {
    write_text(path, {bytes.c_str(), bytes.size()});
  });
}

}  // namespace planted::python
