#include "planted/sweep.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "launch.hpp"
#include "options.hpp"
#include "sweep_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct SweepRequest {
  std::string rows_file;
  SweepOptions options;
  bool alone = false;
  Display display;
};

void run_sweep(SweepRequest& request, Team* team) {
  if (leads(team)) check_outputs({request.rows_file, request.display.file}, {});
  request.options.rows = request.rows_file;
  request.options.team = team;
  const std::optional<SweepResult> result =
      watched(request.options.control, request.display.quiet || !leads(team),
              [&] { return sweep(request.options); });
  if (!result) return;
  for (const auto& [reason, trials] : result->refusals)
    print_notice(fmt::format("{} left out: {}", counted(trials, "trial"), reason));
  report(to_json(*result), request.display, [&] { print_sweep(*result); });
}

void add_parameter(CLI::App& command, const SweepParameter& parameter, SweepOptions& options) {
  const std::string name(parameter.name);
  std::string flags = fmt::format("--{}", name);
  std::ranges::replace(flags, '_', '-');
  if (name == "k" || name == "d") flags += fmt::format(",-{}", name);
  if (name == "method") flags += ",--methods";
  const auto store = [name, &options](const std::string& list) { options.grid[name] = list; };
  command.add_option_function<std::string>(flags, store, std::string(parameter.help))
      ->type_name("LIST")
      ->default_str(std::string(parameter.fallback))
      ->required(parameter.required)
      ->group(parameter.of_method ? "Methods" : "Data");
}

void add_sweep_of(CLI::App& parent, SweepModel model, const std::string& help) {
  CLI::App& command = *parent.add_subcommand(std::string(name_of(model)), help);
  command.footer("A LIST holds values and ranges: 1,2,4 or 8:20:2 (add 2) or 8:64:x2 (double).");
  const auto request = std::make_shared<SweepRequest>();
  SweepOptions& options = request->options;
  options.model = model;
  add_file(command, "-o,--output", request->rows_file,
           "CSV, a row per trial; one that exists is resumed")
      ->required();
  add_integer(command, "--trials", options.trials, "Instances at each point of the grid")
      ->capture_default_str();
  command
      .add_option("--success", options.success,
                  "What counts as one, such as 'overlap>=0.9' or 'error<=0.1'")
      ->type_name("TEST");
  add_file(command, "--summary", request->display.file, "Save the JSON document");
  add_number(command, "--time-limit", options.control.time_limit, "Then stop; a later run resumes")
      ->type_name("SECONDS");
  add_number(command, "--trial-time-limit", options.trial_time_limit,
             "Then a method gives its best so far")
      ->type_name("SECONDS");
  add_no_mpi(command, request->alone);
  add_common(command, options.seed, options.control, request->display);
  for (const SweepParameter& parameter : sweep_parameters(model))
    add_parameter(command, parameter, options);
  command.callback([request] {
    run_in_team(request->alone, request->options.control,
                [&](Team* team) { run_sweep(*request, team); });
  });
}

}  // namespace

void add_sweep(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("sweep", "Compare methods over a grid of simulated data")
                           ->require_subcommand(1);
  add_sweep_of(command, SweepModel::tensor, "Methods of recover, on sparse spikes");
  add_sweep_of(command, SweepModel::mixture, "Methods of cluster, on mixtures");
}

}  // namespace planted::cli
