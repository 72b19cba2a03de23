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

struct PredictRequest {
  std::string result_file;
  std::string file;
  TableOptions table;
  PredictOptions options;
  RowOutputs rows;
  Display display;
};

void run(PredictRequest& request) {
  check_outputs({request.display.file, request.rows.labels, request.rows.probabilities},
                {request.result_file, request.file});
  const Stopwatch reading;
  const std::pair<MixtureModel, Naming> saved = read_model(request.result_file);
  const DataTable table =
      read_like(saved.second, request.file, request.table, request.options.control);
  const double read_seconds = reading.seconds();
  request.options.probabilities = request.rows.probabilities.has_value();

  const Prediction prediction = watched(request.options.control, request.display.quiet, [&] {
    return predict(saved.first, table.values.view, request.options);
  });
  if (prediction.status != Status::done) return print_notice("interrupted; nothing was written");
  const std::string document = to_json(prediction, read_seconds);
  show(document, request.display, [&] {
    fmt::print("{}\n", describe_table(request.file, table));
    print_prediction(prediction);
  });
  request.rows.write(table, prediction.labels, prediction.probabilities);
  if (request.display.file) write_text(*request.display.file, document);
}

}  // namespace

void add_predict(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("predict", "Place new rows in the clusters of a saved result");
  const auto request = std::make_shared<PredictRequest>();
  command.add_option("RESULT", request->result_file, "From `cluster -o`")->required();
  command.add_option("FILE", request->file, "A table or matrix, with the same columns")->required();
  request->rows.add_to(command);
  add_output(command, request->display);
  add_threads(command, request->options.control);
  add_display(command, request->display);
  add_table_options(command, request->table);
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
