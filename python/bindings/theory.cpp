// The researcher's jobs, which take no data.
#include <nanobind/stl/string.h>

#include "bindings.hpp"
#include "planted/limits.hpp"
#include "planted/sweep.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

nb::dict run_limits(nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  LimitsOptions options;
  keywords.read("n", options.n);
  keywords.read("order", options.order);
  keywords.read("k", options.k);
  keywords.read("snr", options.snr);
  keywords.read("degree", options.degree);
  keywords.read("prior", options.prior);
  keywords.read("contraction", options.contraction);
  keywords.read("split", options.split);
  keywords.read("flatness", options.flatness);
  keywords.read("spikes", options.spikes);
  keywords.read("ratio", options.ratio);
  Job job(keywords, options.control);
  return answer(plain_report(shared(job.run([&] { return limits(options); }))), &job);
}

nb::dict run_sweep(nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SweepOptions options;
  keywords.read("kind", options.model);
  keywords.read("trials", options.trials);
  keywords.read("rows", options.rows);
  keywords.read("success", options.success);
  keywords.read("trial_time_limit", options.trial_time_limit);
  keywords.read("seed", options.seed);
  for (const auto [name, list] : nb::cast<nb::dict>(keywords["grid"].value))
    options.grid[nb::cast<std::string>(name)] = nb::cast<std::string>(list);
  Job job(keywords, options.control);
  return answer(plain_report(shared(job.run([&] { return sweep(options).value(); }))), &job);
}

}  // namespace

void bind_theory(nb::module_& module) {
  module.def("limits", run_limits);
  module.def("sweep", run_sweep);
}

}  // namespace planted::python
