#include "planted/recover.hpp"

#include <CLI/CLI.hpp>
#include <memory>
#include <optional>

#include "commands.hpp"
#include "input_options.hpp"
#include "launch.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/coordinate_files.hpp"
#include "planted/documents.hpp"
#include "planted/error.hpp"
#include "planted/score.hpp"
#include "recover_summary.hpp"
#include "spike_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct RecoverRequest {
  std::string file;
  InputOptions input;
  std::vector<std::string> name_files;
  std::optional<std::string> truth_file;
  RecoverOptions options;
  std::optional<std::string> checkpoint_file;
  SharingOptions sharing;
  bool alone = false;
  bool unsaved = false;  ///< The last checkpoint could not be written.
  Display display;
};

std::optional<RecoverResult> solve(const RecoverInput& input, RecoverRequest& request, Team* team) {
  const Watcher watcher(request.options.control, request.display.quiet || !leads(team));
  if (team == nullptr && !request.checkpoint_file) return recover(input, request.options);
  request.sharing.team = team;
  request.sharing.checkpoint = request.checkpoint_file;
  request.sharing.on_save = [&request](const std::optional<std::string>& failure) {
    if (failure && !request.unsaved) print_notice(*failure);
    request.unsaved = failure.has_value();
  };
  if (request.checkpoint_file) treat_termination_as_interrupt();
  return recover_shared(input, request.options, request.sharing);
}

void run(RecoverRequest& request, Team* team) {
  OptionalPaths inputs{request.file, request.truth_file};
  inputs.insert(inputs.end(), request.name_files.begin(), request.name_files.end());
  if (leads(team)) check_outputs({request.display.file, request.checkpoint_file}, inputs);
  const Stopwatch reading;
  const RecoverInput input = read_input(request.file, request.input, request.options.control);
  std::optional<Truth> truth;
  if (request.truth_file) {
    truth = read_truth(*request.truth_file);
    check_truth(*truth, input.shape());
  }
  const std::vector<ModeNames> names = names_of_input(
      input,
      std::vector<std::filesystem::path>(request.name_files.begin(), request.name_files.end()));
  const double read_seconds = reading.seconds();

  const std::optional<RecoverResult> solved = solve(input, request, team);
  if (!solved) return;
  const RecoverResult& result = *solved;
  const auto scored = truth ? std::optional(score(result, *truth)) : std::nullopt;

  report(to_json(result, read_seconds, scored, names), request.display, [&] {
    print_recovery(request.file, input.remarks, result, names);
    if (scored) print_score(*scored);
  });
  if (request.unsaved && result.status != Status::done) {
    throw InputError("the checkpoint is from before this run's end, since the last save failed");
  }
}

void add_structure_options(CLI::App& command, RecoverOptions& options) {
  const auto add_modes = [&](const std::string& name, std::vector<Index>& modes,
                             const std::string& help) {
    add_counts(command, name, modes, help)->type_name("MODE[,MODE...]")->group("Structure");
  };
  add_modes("--nonnegative", options.nonnegative, "Modes with no negative weight, from 0, or all");
  add_modes("--center", options.center, "First subtract the mean across these modes");
  add_modes("--scale", options.scale, "First give each slice of these modes mean square 1");
}

void add_test_options(CLI::App& command, RecoverOptions& options) {
  const std::string group = "Significance";
  add_number(command, "--alpha", options.alpha, "Largest p-value that is listed unasked")
      ->capture_default_str()
      ->group(group);
  add_choice(command, "--test", options.test, "How the p-value accounts for the search")
      ->group(group);
  add_integer(command, "--permutations", options.permutations, "Shuffled copies to search")
      ->capture_default_str()
      ->group(group);
  add_number(command, "--sigma", options.sigma, "Declare the noise Gaussian about 0, at this level")
      ->group(group);
}

void add_method_options(CLI::App& command, RecoverOptions& options) {
  add_number(command, "--effort", options.effort,
             "Multiplies the search's work, to find weaker signals")
      ->capture_default_str()
      ->group("Beam");
  const std::string group = "Brute force";
  const auto store_t = [&options](const std::string& text) {
    options.choose_t = text == "auto";
    if (!options.choose_t) options.t = parse_counts("--t", text);
  };
  command
      .add_option_function<std::string>("--t", store_t,
                                        "Size of the vectors searched; t = k is exhaustive")
      ->type_name("N[,N...]|auto")
      ->default_str("1")
      ->group(group);
  add_number(command, "--snr", options.snr, "For --t auto: the strength expected, over sigma")
      ->group(group);
  command
      .add_flag_callback(
          "--no-split", [&options] { options.split = false; },
          "Search the array itself, not one of two noisier copies")
      ->group(group);
  add_choice(command, "--contraction", options.contraction,
             "Score indices over every mode, or over the last as published")
      ->group(group);
  add_integer(command, "--restarts", options.restarts, "Random starts of truncated power")
      ->group("Baselines");
  add_number(command, "--shrinkage", options.shrinkage, "The constant in covariance thresholding")
      ->group("Baselines");
}

void add_sharing_options(CLI::App& command, RecoverRequest& request) {
  const std::string group = "Brute force";
  add_file(command, "--checkpoint", request.checkpoint_file,
           "Save the search here as it goes, and resume it from here")
      ->group(group);
  add_number(command, "--checkpoint-every", request.sharing.checkpoint_seconds,
             "Time between saves")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->needs("--checkpoint")
      ->group(group);
  add_no_mpi(command, request.alone)->group(group);
}

}  // namespace

void add_recover(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "recover", "Find the few indices per mode that carry a signal in an array");
  const auto request = std::make_shared<RecoverRequest>();
  RecoverOptions& options = request->options;
  add_input(command, request->file, request->input);
  add_counts(command, "-k,--k", options.k,
             "Indices to keep: 12, or 12,8,6 or 12,all,all (default: chosen)");
  add_integer(command, "--components", options.components,
              "How many to list (default: the significant ones)");
  add_choice(command, "--model", options.model,
             "On a cube, auto is symmetric for one k, and chosen for none");
  add_choice(command, "--method", options.method, "brute-force is Choo and d'Orsi's algorithm");
  add_choice(command, "--sign", options.sign,
             "Of the strength, for a symmetric model of even order");
  add_file(command, "--names", request->name_files,
           "Names of the indices: JSON, CSV, or a list per mode")
      ->allow_extra_args(false);
  add_file(command, "--truth", request->truth_file, "Score against a truth file from `simulate`");
  add_output(command, request->display);
  add_time_limit(command, options.control);
  add_common(command, options.seed, options.control, request->display);
  add_structure_options(command, options);
  add_test_options(command, options);
  add_method_options(command, options);
  add_sharing_options(command, *request);
  command.callback([request] {
    const bool alone = request->alone || request->options.method != Method::brute_force;
    run_in_team(alone, request->options.control, [&](Team* team) { run(*request, team); });
  });
}

}  // namespace planted::cli
