#include "planted/sos.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/error.hpp"
#include "planted/files.hpp"
#include "planted/sos_documents.hpp"
#include "sos_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct SosRequest {
  std::string file;
  std::optional<std::string> claim;
  std::vector<std::string> evaluate;
  std::optional<std::string> certificate_file;
  std::optional<std::string> export_file;
  bool show_proof = false;
  SosOptions options;
  Display display;
};

/// Names the option in any complaint about its text.
template <class Parse>
auto parse_option(std::string_view name, const std::string& text, const Problem& problem,
                  Parse parse) {
  try {
    return parse(text, problem.variables);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, {}", name, error.what()));
  }
}

std::vector<Evaluation> evaluate(const SosResult& result, const std::vector<std::string>& texts,
                                 const std::vector<Polynomial>& polynomials) {
  std::vector<Evaluation> evaluations;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    // The solve is worth reporting even if one of these has no value.
    try {
      if (!result.pseudoexpectation) throw InputError("there is no pseudoexpectation");
      evaluations.push_back({texts[at], (*result.pseudoexpectation)(polynomials[at])});
    } catch (const InputError& error) {
      print_notice(fmt::format("cannot evaluate {}: {}", texts[at], error.what()));
      evaluations.push_back({texts[at], std::numeric_limits<double>::quiet_NaN()});
    }
  }
  return evaluations;
}

void run(SosRequest& request) {
  check_outputs({request.display.file, request.certificate_file, request.export_file},
                {request.file});
  const Stopwatch reading;
  Problem problem = read_problem(request.file);
  if (request.claim)
    problem.objective = parse_option("--prove", *request.claim, problem, parse_claim);
  std::vector<Polynomial> polynomials;
  polynomials.reserve(request.evaluate.size());
  for (const std::string& text : request.evaluate)
    polynomials.push_back(parse_option("--evaluate", text, problem, parse_polynomial));
  const double read_seconds = reading.seconds();
  if (request.export_file) write_text(*request.export_file, to_sdpa(problem, request.options));

  const SosResult result = watched(request.options.control, request.display.quiet,
                                   [&] { return sos(problem, request.options); });
  const std::vector<Evaluation> evaluations = evaluate(result, request.evaluate, polynomials);
  const std::string document = to_json(result, read_seconds, evaluations);
  show(document, request.display, [&] { print_sos(request.file, result, evaluations); });
  if (request.show_proof && result.certificate) print_proof(*result.certificate);
  if (request.display.file) write_text(*request.display.file, document);
  if (!request.certificate_file) return;
  if (!result.certificate) return print_no_certificate(*request.certificate_file);
  write_text(*request.certificate_file, to_json(*result.certificate));
}

}  // namespace

void add_sos(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("sos", "Bound, refute or prove a polynomial problem by sums of squares");
  const auto request = std::make_shared<SosRequest>();
  SosOptions& options = request->options;
  command
      .add_option("PROBLEM", request->file, "A text file of variables, objective and constraints")
      ->required();
  add_integer(command, "-d,--degree", options.degree,
              "Of the pseudoexpectation, even (default: the least that states the problem)");
  command.add_option("--prove", request->claim, "Prove \"p >= q\" from the constraints")
      ->type_name("CLAIM");
  add_file(command, "--certificate", request->certificate_file, "Save the exact proof");
  CLI::Option* show = command.add_flag("--show-proof", request->show_proof,
                                       "Print a small proof as a sum of squares");
  command
      .add_option("--evaluate", request->evaluate, "Print the pseudoexpectation of a polynomial")
      ->type_name("POLYNOMIAL")
      ->allow_extra_args(false);
  add_file(command, "--export", request->export_file, "Also save the relaxation in SDPA format");
  add_choice(command, "--sparsity", options.sparsity,
             "cliques keeps only moments of variables that share terms");
  add_number(command, "--tolerance", options.tolerance,
             "Relative distance of the bound from the relaxation's value")
      ->capture_default_str();
  add_output(command, request->display);
  add_time_limit(command, options.control);
  add_common(command, options.seed, options.control, request->display);
  show->excludes("--json");
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
