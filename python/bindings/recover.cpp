#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.hpp"
#include "bindings.hpp"
#include "planted/detect.hpp"
#include "planted/team.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

/// Those that `recover` and `detect` have in common.
template <class Options>
void read_search_options(const Keywords& keywords, Options& options) {
  keywords.read("k", options.k);
  keywords.read("model", options.model);
  keywords.read("sign", options.sign);
  keywords.read("sigma", options.sigma);
  keywords.read("effort", options.effort);
  keywords.read("alpha", options.alpha);
  keywords.read("center", options.center);
  keywords.read("scale", options.scale);
  keywords.read("snr", options.snr);
  keywords.read("seed", options.seed);
}

RecoverOptions recover_options(const Keywords& keywords) {
  RecoverOptions options;
  read_search_options(keywords, options);
  keywords.read("components", options.components);
  keywords.read("method", options.method);
  keywords.read("nonnegative", options.nonnegative);
  keywords.read("test", options.test);
  keywords.read("permutations", options.permutations);
  options.choose_t = keywords["t"].is_word("auto");
  if (!options.choose_t) keywords.read("t", options.t);
  keywords.read("split", options.split);
  keywords.read("contraction", options.contraction);
  keywords.read("restarts", options.restarts);
  keywords.read("shrinkage", options.shrinkage);
  return options;
}

nb::dict run_recover(nb::handle values, const Report* truth, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  RecoverOptions options = recover_options(keywords);
  std::optional<std::string> unsaved;
  SharingOptions sharing{.on_save = [&](const auto& failure) { unsaved = failure; }};
  keywords.read("checkpoint", sharing.checkpoint);
  keywords.read("checkpoint_every", sharing.checkpoint_seconds);
  const RecoverInput input = input_of(values);
  if (truth != nullptr) check_truth(truth->get<Truth>(), input.shape());

  Job job(keywords, options.control);
  const auto result = shared(job.run([&] {
    return sharing.checkpoint ? recover_shared(input, options, sharing).value()
                              : recover(input, options);
  }));
  const auto scored =
      truth != nullptr ? std::optional(score(*result, truth->get<Truth>())) : std::nullopt;
  const auto write = [result, scored](const Labelling& names) {
    std::vector<ModeNames> modes = names.modes;
    // A hypergraph has one list, whatever its order.
    if (!modes.empty()) modes.resize(result->shape.size());
    return to_json(*result, 0, scored, modes);
  };
  const nb::dict parts = answer({write}, &job);
  if (unsaved) parts["warning"] = *unsaved;
  return parts;
}

nb::dict run_detect(nb::handle values, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  DetectOptions options;
  read_search_options(keywords, options);
  keywords.read("tests", options.tests);
  keywords.read("degree", options.degree);
  keywords.read("prior", options.prior);
  keywords.read("samples", options.samples);
  keywords.read("simulations", options.simulations);
  const RecoverInput input = input_of(values);
  Job job(keywords, options.control);
  return answer(plain_report(shared(job.run([&] { return detect(input, options); }))), &job);
}

}  // namespace

void bind_recover(nb::module_& module) {
  module.def("recover", run_recover, nb::arg(), nb::arg().none(), nb::arg());
  module.def("detect", run_detect);
}

}  // namespace planted::python
