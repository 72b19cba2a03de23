#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "planted/sos_documents.hpp"
#include "report.hpp"

namespace planted::python {
namespace {

using Polynomials = std::vector<Polynomial>;

std::vector<Variable> variables_named(const std::vector<std::string>& names) {
  std::vector<Variable> variables(names.size());
  for (std::size_t at = 0; at < names.size(); ++at) variables[at].name = names[at];
  return variables;
}

void bind_polynomial(nb::module_& module) {
  nb::class_<Polynomial>(module, "Polynomial")
      .def_static("number", [](std::string_view text) { return Polynomial(Rational(text)); })
      .def_static("variable", Polynomial::variable)
      .def_static("sum", sum)
      .def_static("parse",
                  [](std::string_view text, const std::vector<std::string>& names) {
                    return parse_polynomial(text, variables_named(names));
                  })
      .def_static("variables_in", [](const Polynomials& all) { return variables_in(all); })
      .def("degree", &Polynomial::degree)
      .def("negated", [](const Polynomial& self) { return -self; })
      .def("times", [](const Polynomial& self, const Polynomial& other) { return self * other; })
      .def("over", [](const Polynomial& self, const Polynomial& other) { return self / other; })
      .def("power",
           [](const Polynomial& self, nb::handle exponent) {
             int power = 0;
             convert({"a power", exponent}, power);
             return pow(self, power);
           })
      .def("renumbered", [](const Polynomial& self,
                            const std::vector<int>& numbers) { return renumbered(self, numbers); })
      .def("text", [](const Polynomial& self, const std::vector<std::string>& names) {
        return to_text(self, variables_named(names));
      });
}

/// Domains go by their numbers, and a constraint is whether it is an equality, and its entries.
Problem problem_of(const std::vector<std::pair<std::string, int>>& variables, std::string_view goal,
                   Polynomials objective,
                   const std::vector<std::pair<bool, Polynomials>>& constraints) {
  Problem problem{.variables = {},
                  .objective = {choice_named<Goal>(goal).value(), std::move(objective)}};
  for (const auto& [name, domain] : variables)
    problem.variables.push_back({name, static_cast<Domain>(domain)});
  for (const auto& [is_equality, entries] : constraints)
    problem.constraints.push_back({is_equality ? Relation::zero : Relation::nonnegative, entries});
  validate(problem);
  return problem;
}

SosOptions relaxation_options(const Keywords& keywords) {
  SosOptions options;
  keywords.read("degree", options.degree);
  keywords.read("sparsity", options.sparsity);
  return options;
}

void bind_problem(nb::module_& module) {
  nb::class_<Problem>(module, "Problem")
      .def_static("build", problem_of)
      .def_static("parse", parse_problem)
      .def_static("read", read_problem)
      .def("text", [](const Problem& self) { return to_text(self); })
      .def("variables",
           [](const Problem& self) {
             nb::list variables;
             for (const auto& [name, domain] : self.variables)
               variables.append(nb::make_tuple(name, static_cast<int>(domain)));
             return variables;
           })
      .def("sdpa", [](const Problem& self, nb::dict arguments) {
        return to_sdpa(self, relaxation_options(Keywords(std::move(arguments))));
      });
}

nb::dict run_sos(const Problem& problem, nb::dict arguments) {
  const Keywords keywords(std::move(arguments));
  SosOptions options = relaxation_options(keywords);
  keywords.read("tolerance", options.tolerance);
  keywords.read("seed", options.seed);
  Job job(keywords, options.control);
  const auto result = shared(job.run([&] { return sos(problem, options); }));
  const nb::dict parts = answer(plain_report(result), &job);
  if (result->certificate) parts["proof"] = plain_report(part_of(result, *result->certificate));
  if (result->pseudoexpectation)
    parts["moments"] = plain_report(shared(*result->pseudoexpectation));
  return parts;
}

nb::dict run_verify_proof(const Report& proof, const Problem& problem) {
  Verdict verdict;
  const double seconds = timed([&] {
    const nb::gil_scoped_release released;
    verdict = verify(proof.get<SosCertificate>(), problem);
  });
  return answer({[proof, verdict, seconds](const Labelling&) {
    return to_json(verdict, proof.get<SosCertificate>(), 0, seconds);
  }});
}

}  // namespace

void bind_sos(nb::module_& module) {
  bind_polynomial(module);
  bind_problem(module);
  module.def("sos", run_sos);
  module.def("verify_proof", run_verify_proof);
  module.def("readable_proof",
             [](const Report& proof) { return readable_proof(proof.get<SosCertificate>()); });
  module.def("expect", [](const Report& moments, const Polynomial& polynomial) {
    return moments.get<Pseudoexpectation>()(polynomial);
  });
}

}  // namespace planted::python
