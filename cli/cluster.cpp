#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cluster_options.hpp"
#include "cluster_summary.hpp"
#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/files.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct ClusterRequest {
  std::string file;
  TableOptions table;
  ClusterOptions options;
  bool skips_certificate = false;
  RowOutputs rows;
  std::optional<std::string> certificate_file;
  Display display;
};

void run(ClusterRequest& request) {
  check_outputs({request.display.file, request.certificate_file, request.rows.labels,
                 request.rows.probabilities},
                {request.file});
  ClusterOptions& options = request.options;
  const Stopwatch reading;
  const DataTable table = read_points(request.file, request.table, options.control);
  const double read_seconds = reading.seconds();
  options.weights = table.weights;
  options.probabilities = request.rows.probabilities.has_value();
  if (request.skips_certificate) options.certificate.reset();

  const ClusterResult result = watched(options.control, request.display.quiet,
                                       [&] { return cluster(table.values.view, options); });
  if (result.program && !result.program->converged) {
    print_notice(
        "the program did not converge, so the labels are rounded from an inexact solution");
  }
  const Naming naming = naming_for(table, request.table);
  const std::string document = to_json(result, naming, read_seconds);
  show(document, request.display, [&] {
    fmt::print("{}\n", describe_table(request.file, table));
    print_clustering(result, naming);
  });
  request.rows.write(table, result.labels, result.probabilities);
  if (request.display.file) write_text(*request.display.file, document);
  write_certificate(request.certificate_file, result.certification, naming);
}

}  // namespace

void add_cluster(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "cluster", "Cluster the rows of a table, find its outliers, and certify the result");
  const auto request = std::make_shared<ClusterRequest>();
  ClusterOptions& options = request->options;
  command.add_option("FILE", request->file, "A table or matrix, with a row for each point")
      ->required();
  add_integer(command, "-k,--k", options.k, "Number of clusters (default: found)");
  add_choice(command, "--method", options.method, "sos and sos-literal round a pseudoexpectation");
  add_integer(command, "--moment", options.moment,
              "For those: 2, 4, 6 or 8 (default: 4 for sos, 2 for sos-literal)");
  add_choice(command, "--covariance", options.covariance,
             "auto, or tied-spherical, spherical, tied-diagonal, scaled-diagonal, diagonal, tied, "
             "scaled or full")
      ->type_name("FAMILY");
  add_number(command, "--min-share", options.min_share,
             "Without --k, a smaller clump is no cluster")
      ->capture_default_str();
  add_number(command, "--effort", options.effort, "Multiplies the number of starts")
      ->capture_default_str();
  command
      .add_option("--weights", request->table.weights, "The column that holds each row's weight")
      ->type_name("COLUMN");
  request->rows.add_to(command);
  add_output(command, request->display);
  add_time_limit(command, options.control);
  add_common(command, options.seed, options.control, request->display);
  add_table_options(command, request->table);
  add_certificate_options(command, request->certificate_file, *options.certificate);
  command.add_flag("--no-certificate", request->skips_certificate, "Only search")
      ->excludes("--certificate")
      ->group("Certificate");
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
