#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>

#include "cluster_options.hpp"
#include "cluster_summary.hpp"
#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct CertifyRequest {
  std::string file;
  std::string labels_file;
  std::optional<std::string> label_column;
  std::optional<std::string> label_variable;
  TableOptions table;
  CertifyOptions options;
  std::optional<std::string> certificate_file;
  Display display;
};

/// Labels in the table's own file are read as it is, and are no coordinate: as one, they would
/// certify themselves.
LabelList take_labels(CertifyRequest& request) {
  std::error_code absent;
  const bool in_table =
      std::filesystem::equivalent(request.file, request.labels_file, absent) &&
      (!request.label_variable || request.label_variable == request.table.variable);
  LabelList labels =
      read_labels(request.labels_file, request.label_column,
                  in_table ? request.table : TableOptions{.variable = request.label_variable});
  if (in_table && request.table.columns.empty())
    request.table.ignore.push_back(request.label_column.value_or("label"));
  return labels;
}

void run(CertifyRequest& request) {
  check_outputs({request.display.file, request.certificate_file},
                {request.file, request.labels_file});
  const Stopwatch reading;
  LabelList labels = take_labels(request);
  const DataTable table = read_points(request.file, request.table, request.options.control);
  const double read_seconds = reading.seconds();

  const CertifyResult result = watched(request.options.control, request.display.quiet, [&] {
    return certify(table.values.view, labels.labels, request.options);
  });
  Naming naming = naming_for(table, request.table);
  naming.cluster_names = std::move(labels.names);
  report(to_json(result, naming, read_seconds), request.display, [&] {
    fmt::print("{}\n", describe_table(request.file, table));
    print_certification(result, naming);
  });
  write_certificate(request.certificate_file, result.certification, naming);
}

}  // namespace

void add_certify(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("certify", "Say what is guaranteed about anybody's clustering");
  const auto request = std::make_shared<CertifyRequest>();
  command.add_option("FILE", request->file, "A table or matrix, with a row for each point")
      ->required();
  add_file(command, "--labels", request->labels_file,
           "A table or array, with each row's cluster; -1 is an outlier")
      ->required();
  command
      .add_option("--label-column", request->label_column,
                  "In that file (default: its only one, or `label`)")
      ->type_name("COLUMN");
  command.add_option("--label-variable", request->label_variable, "If that is a .npz or .mat file")
      ->type_name("NAME");
  add_output(command, request->display);
  add_time_limit(command, request->options.control);
  add_threads(command, request->options.control);
  add_display(command, request->display);
  add_table_options(command, request->table);
  add_certificate_options(command, request->certificate_file, request->options.certificate);
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
