#include "report.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "bindings.hpp"
#include "planted/sos_documents.hpp"

namespace planted::python {
namespace {

std::vector<std::string> texts_of(nb::handle names) {
  std::vector<std::string> texts;
  if (names.is_none() || PyRange_Check(names.ptr()) != 0) return texts;
  for (const nb::handle name : names) {
    // A file name that was not UTF-8 has surrogates, which JSON cannot hold.
    const nb::bytes text(nb::str(name).attr("encode")("utf-8", "replace"));
    texts.emplace_back(text.c_str(), text.size());
  }
  return texts;
}

/// Gives back what a later call takes from a stored document.
Report reopen(std::string_view format, std::string_view text) {
  const JsonText source{text};
  if (format == "planted.cluster") return {{}, shared(read_model(source).first)};
  if (format == "planted.cluster-certificate")
    return {{}, shared(read_cluster_certificate(source).first)};
  if (format == "planted.sos-certificate") return {{}, shared(read_certificate(source))};
  if (format == "planted.pseudoexpectation") return {{}, shared(read_pseudoexpectation(source))};
  return {{}, shared(read_truth(source))};
}

}  // namespace

Labelling::Labelling(nb::handle labelling)
    : positions(nb::cast<std::vector<Index>>(labelling.attr("positions"))),
      clusters(texts_of(labelling.attr("clusters"))) {
  const std::vector<std::string> titles = texts_of(labelling.attr("titles"));
  for (const nb::handle names : labelling.attr("names"))
    modes.push_back({titles.at(modes.size()), texts_of(names)});
  if (std::ranges::count(modes, ModeNames()) == std::ssize(modes)) modes.clear();
}

Naming Labelling::naming() const {
  return {modes.empty() ? std::vector<std::string>() : modes.back().indices, positions, clusters};
}

nb::dict answer(Report report, Job* job) {
  nb::dict parts;
  parts["report"] = nb::cast(std::move(report));
  if (job != nullptr) parts["interruption"] = job->interruption();
  return parts;
}

double timed(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void bind_report(nb::module_& module) {
  nb::class_<Report>(module, "Report").def("write", [](const Report& report, nb::handle names) {
    const Labelling labelling(names);
    const nb::gil_scoped_release released;
    return report.write(labelling);
  });
  module.def("reopen", reopen);
}

}  // namespace planted::python
