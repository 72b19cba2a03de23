#include "planted/recover.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>
#include <optional>

#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/documents.hpp"
#include "planted/files.hpp"
#include "planted/score.hpp"
#include "summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct Request {
  std::string file;
  std::optional<std::string> truth_file;
  std::optional<std::string> output_file;
  RecoverOptions options;
  Display display;
};

void run(Request& request) {
  check_outputs({request.output_file}, {request.file, request.truth_file});
  const Stopwatch reading;
  const Tensor tensor = read_npy(request.file);
  std::optional<Truth> truth;
  if (request.truth_file) {
    truth = read_truth(*request.truth_file);
    check_truth(*truth, tensor.view.shape);
  }
  const double read_seconds = reading.seconds();

  const RecoverResult result = [&] {
    const Watcher watcher(request.options.control, request.display.quiet);
    return recover(tensor.view, request.options);
  }();
  const auto scored = truth ? std::optional(score(result, *truth)) : std::nullopt;

  const std::string document = to_json(result, read_seconds, scored);
  show(document, request.display, [&] {
    print_recovery(request.file, result);
    if (scored) print_score(*scored);
  });
  if (request.output_file) write_text(*request.output_file, document);
}

void add_method_options(CLI::App& command, RecoverOptions& options) {
  add_number(command, "--effort", options.effort,
             "Multiplies the search's work, to find weaker signals")
      ->capture_default_str()
      ->group("Beam");
  const std::string group = "Brute force";
  add_counts(command, "--t", options.t, "Size of the vectors searched; t = k is exhaustive")
      ->default_str("1")
      ->group(group);
  command
      .add_flag_callback(
          "--no-split", [&options] { options.split = false; },
          "Search the array itself, not one of two noisier copies")
      ->group(group);
  add_choice(command, "--contraction", options.contraction,
             "Score indices over every mode, or over the last as published")
      ->group(group);
}

}  // namespace

void add_recover(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "recover", "Find the few indices per mode that carry a signal in an array");
  const auto request = std::make_shared<Request>();
  RecoverOptions& options = request->options;
  command.add_option("FILE", request->file, "A .npy array of float32 or float64, of order 2 to 6")
      ->required();
  add_counts(command, "-k,--k", options.k, "Indices to keep: 12, or per mode 12,8,6 or 12,all,all")
      ->required();
  add_integer(command, "--components", options.components, "How many to find")->default_str("1");
  add_choice(command, "--model", options.model, "auto is symmetric for one k on a cube");
  add_choice(command, "--method", options.method, "brute-force is Choo and d'Orsi's algorithm");
  add_choice(command, "--sign", options.sign,
             "Of the strength, for a symmetric model of even order");
  add_number(command, "--sigma", options.sigma, "Noise level of one entry (default: estimated)");
  command.add_option("--truth", request->truth_file, "Score against a truth file from `simulate`")
      ->type_name("FILE");
  add_output(command, request->output_file);
  add_time_limit(command, options.control);
  add_common(command, options.seed, options.control, request->display);
  add_method_options(command, options);
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
