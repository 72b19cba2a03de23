#include "bindings.hpp"
#include "planted/control.hpp"
#include "planted/error.hpp"

namespace nb = nanobind;

NB_MODULE(_core, module) {
  // Notebooks and worker processes often end with results still alive.
  nb::set_leak_warnings(false);
  module.attr("__version__") = PLANTED_VERSION;
  const nb::exception<planted::InputError> error(module, "InputError", PyExc_ValueError);
  error.attr("__module__") = "planted";
  error.attr("__doc__") = "Bad options, data or files. The message names the value and the rule.";
  module.def("stop_worker_threads", planted::stop_worker_threads,
             nb::call_guard<nb::gil_scoped_release>());

  planted::python::bind_job(module);
  planted::python::bind_report(module);
  planted::python::bind_reading(module);
  planted::python::bind_recover(module);
  planted::python::bind_sparse_pca(module);
  planted::python::bind_cluster(module);
  planted::python::bind_sos(module);
  planted::python::bind_simulate(module);
  planted::python::bind_theory(module);
}
