#include <fmt/format.h>

#include <CLI/App.hpp>
#include <memory>

#include "cluster_options.hpp"
#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/error.hpp"
#include "planted/sos_documents.hpp"
#include "sos_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct VerifyRequest {
  std::string certificate_file;
  std::string input_file;
  bool show_proof = false;
  TableOptions table;
  Control control;
  Display display;
};

void report_verdict(const VerifyRequest& request, const Verdict& verdict,
                    const std::string& document, const std::function<void()>& print_accepted) {
  report(document, request.display, [&] {
    verdict.accepted ? print_accepted() : fmt::print("Rejected: {}.\n", verdict.reason);
  });
  if (!verdict.accepted) throw Rejected();
}

void verify_proof(const VerifyRequest& request) {
  const Stopwatch reading;
  const SosCertificate certificate = read_certificate(request.certificate_file);
  const Problem problem = read_problem(request.input_file);
  const double read_seconds = reading.seconds();
  const Stopwatch checking;
  const Verdict verdict = verify(certificate, problem);
  report_verdict(request, verdict, to_json(verdict, certificate, read_seconds, checking.seconds()),
                 [&] { print_acceptance(verdict, certificate); });
  if (request.show_proof) print_proof(certificate);
}

void verify_clusters(VerifyRequest& request) {
  if (request.show_proof) throw InputError("--show-proof is only for a certificate from `sos`");
  const Stopwatch reading;
  const auto [certificate, source] = read_cluster_certificate(request.certificate_file);
  const DataTable table = read_like(source, request.input_file, request.table, request.control);
  const double read_seconds = reading.seconds();
  const Stopwatch checking;
  const Verdict verdict = watched(request.control, request.display.quiet, [&] {
    return verify(certificate, table.values.view, request.control);
  });
  if (interrupted()) return print_notice("interrupted; the certificate was not judged");
  report_verdict(request, verdict,
                 to_json(verdict, certificate, source, read_seconds, checking.seconds()), [&] {
                   fmt::print("Accepted.\n");
                   print_wrapped(statement(certificate, {}, source.cluster_names));
                 });
}

void run(VerifyRequest& request) {
  check_outputs({request.display.file}, {request.certificate_file, request.input_file});
  is_cluster_certificate(request.certificate_file) ? verify_clusters(request)
                                                   : verify_proof(request);
}

}  // namespace

void add_verify(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("verify", "Check a certificate against its problem or its data");
  const auto request = std::make_shared<VerifyRequest>();
  command
      .add_option("CERTIFICATE", request->certificate_file,
                  "From the --certificate of sos, cluster or certify")
      ->required();
  command.add_option("INPUT", request->input_file, "The problem or the table that it is about")
      ->required();
  CLI::Option* show = command.add_flag("--show-proof", request->show_proof,
                                       "Print a small proof as a sum of squares");
  add_output(command, request->display);
  add_display(command, request->display);
  add_threads(command, request->control);
  add_table_options(command, request->table);
  show->excludes("--json");
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
