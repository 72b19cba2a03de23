#include <fmt/format.h>

#include <CLI/App.hpp>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/files.hpp"
#include "planted/sos_documents.hpp"
#include "sos_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct VerifyRequest {
  std::string certificate_file;
  std::string input_file;
  std::optional<std::string> output_file;
  bool show_proof = false;
  Display display;
};

void run(const VerifyRequest& request) {
  check_outputs({request.output_file}, {request.certificate_file, request.input_file});
  const Stopwatch reading;
  const SosCertificate certificate = read_certificate(request.certificate_file);
  const Problem problem = read_problem(request.input_file);
  const double read_seconds = reading.seconds();
  const Stopwatch checking;
  const Verdict verdict = verify(certificate, problem);
  const std::string document = to_json(verdict, certificate, read_seconds, checking.seconds());
  if (request.display.json) {
    fmt::print("{}", document);
  } else if (!request.display.quiet) {
    print_verdict(verdict, certificate);
  }
  if (request.show_proof && verdict.accepted) print_proof(certificate);
  if (request.output_file) write_text(*request.output_file, document);
  if (!verdict.accepted) throw Rejected();
}

}  // namespace

void add_verify(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("verify", "Check a certificate in exact arithmetic");
  const auto request = std::make_shared<VerifyRequest>();
  command.add_option("CERTIFICATE", request->certificate_file, "From `sos --certificate`")
      ->required();
  command.add_option("PROBLEM", request->input_file, "The problem that it is about")->required();
  CLI::Option* show = command.add_flag("--show-proof", request->show_proof,
                                       "Print a small proof as a sum of squares");
  add_output(command, request->output_file);
  add_display(command, request->display);
  show->excludes("--json");
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
