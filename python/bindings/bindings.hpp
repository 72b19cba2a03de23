#pragma once

#include <nanobind/nanobind.h>

namespace planted::python {

void bind_cluster(nanobind::module_& module);
void bind_job(nanobind::module_& module);
void bind_reading(nanobind::module_& module);
void bind_recover(nanobind::module_& module);
void bind_report(nanobind::module_& module);
void bind_simulate(nanobind::module_& module);
void bind_sos(nanobind::module_& module);
void bind_sparse_pca(nanobind::module_& module);
void bind_theory(nanobind::module_& module);

}  // namespace planted::python
