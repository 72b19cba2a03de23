#include "planted/detect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "input_options.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/coordinate_files.hpp"
#include "recover_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct DetectRequest {
  std::string file;
  InputOptions input;
  DetectOptions options;
  Display display;
};

std::string describe_statistic(const TestOutcome& outcome, const DetectOptions& options) {
  if (const auto& polynomial = outcome.polynomial) {
    return fmt::format("value {:.4g} at degree {}, over {} {}; {}", outcome.statistic,
                       options.degree, polynomial->exact ? "all" : "a sample of",
                       counted(polynomial->vectors, "vector"),
                       counted(options.simulations, "simulation"));
  }
  constexpr std::array<std::string_view, 3> nouns{"strength", "normal score", "chi-square"};
  return fmt::format("{} {:.4g}", nouns.at(static_cast<std::size_t>(outcome.test)),
                     outcome.statistic);
}

void print_detection(std::string_view file, const RecoverInput& input, const DetectResult& result) {
  fmt::print("{}: {}, tested in {}\n", printable(file), fmt::join(result.shape, " x "),
             describe_duration(result.seconds));
  for (const std::string& remark : input.remarks) print_wrapped(remark);
  fmt::print("\n");
  for (const TestOutcome& outcome : result.tests) {
    fmt::print("  {:<12}{:<14}{}\n", name_of(outcome.test), describe_p_value(outcome.significance),
               describe_statistic(outcome, result.settings));
  }
  for (const SkippedTest& skipped : result.skipped)
    fmt::print("  {:<12}{:<14}{}\n", name_of(skipped.test), "not used", skipped.reason);
  if (result.tests.empty()) return fmt::print("\nNo test finished.\n");
  fmt::print("\n{} at level {}: {} overall ({}).\n",
             result.detected ? "Structure detected" : "Nothing detected", result.settings.alpha,
             describe_p_value(result.overall), result.overall.proved ? "proved" : "calibrated");
  if (result.status != Status::done) fmt::print("The job was cut short, which costs it power.\n");
}

void run_detect(DetectRequest& request) {
  check_outputs({request.display.file}, {request.file});
  const Stopwatch reading;
  const RecoverInput input = read_input(request.file, request.input, request.options.control);
  const double read_seconds = reading.seconds();
  const DetectResult result = watched(request.options.control, request.display.quiet,
                                      [&] { return detect(input, request.options); });
  report(to_json(result, read_seconds), request.display,
         [&] { print_detection(request.file, input, result); });
}

void add_test_list(CLI::App& command, std::vector<DetectionTest>& tests) {
  const auto store = [&tests](const std::vector<std::string>& chosen) {
    for (const std::string& name : chosen)
      tests.push_back(choice_named<DetectionTest>(name).value());
  };
  limit_to_names<DetectionTest>(
      command.add_option_function<std::vector<std::string>>(
          "--test", store, "One or more, with commas (default: those that apply)"))
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_recovery_options(CLI::App& command, DetectOptions& options) {
  const std::string group = "As in `recover`";
  add_choice(command, "--model", options.model, "The polynomials need the symmetric one")
      ->group(group);
  add_choice(command, "--sign", options.sign, "Of the strength, at even order")->group(group);
  add_number(command, "--sigma", options.sigma, "Declare Gaussian noise about 0")->group(group);
  add_number(command, "--effort", options.effort, "Multiplies the search's work")->group(group);
  add_counts(command, "--center", options.center, "Modes to centre across")->group(group);
  add_counts(command, "--scale", options.scale, "Modes whose slices to scale")->group(group);
}

void add_polynomial_options(CLI::App& command, DetectOptions& options) {
  const std::string group = "Polynomial";
  add_integer(command, "--degree", options.degree, "1 to 20")->capture_default_str()->group(group);
  add_number(command, "--snr", options.snr, "The strength it is best for (default: its threshold)")
      ->group(group);
  add_choice(command, "--prior", options.prior, "As in `limits`")->group(group);
  add_integer(command, "--samples", options.samples, "Most vectors of the prior to average over")
      ->group(group);
  add_integer(command, "--simulations", options.simulations, "Arrays of noise to rank it among")
      ->capture_default_str()
      ->group(group);
}

}  // namespace

void add_detect(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("detect", "Test whether an array holds any signal");
  const auto request = std::make_shared<DetectRequest>();
  DetectOptions& options = request->options;
  add_input(command, request->file, request->input);
  add_counts(command, "-k,--k", options.k, "Non-zeros of the spike, if known: 12, or 12,8,6");
  add_test_list(command, options.tests);
  add_number(command, "--alpha", options.alpha, "Level of the verdict")->capture_default_str();
  add_output(command, request->display);
  add_time_limit(command, options.control);
  add_common(command, options.seed, options.control, request->display);
  add_recovery_options(command, options);
  add_polynomial_options(command, options);
  command.callback([request] { run_detect(*request); });
}

}  // namespace planted::cli
