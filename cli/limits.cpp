#include "planted/limits.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <memory>

#include "commands.hpp"
#include "limits_summary.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct LimitsRequest {
  LimitsOptions options;
  Display display;
};

/// A whole number that may be written as 1e9.
CLI::Option* add_large_count(CLI::App& command, const std::string& name, Index& count,
                             const std::string& help) {
  const auto store = [name, &count](std::string_view text) {
    constexpr double most_exact = 0x1p53;
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    const bool whole = error == std::errc() && end == text.end() && value == std::floor(value) &&
                       value >= 0 && value <= most_exact;
    count = whole ? static_cast<Index>(value) : parse_integer<Index>(name, text);
  };
  return command.add_option_function<std::string>(name, store, help)->type_name("N");
}

void run_limits(LimitsRequest& request) {
  check_outputs({request.display.file}, {});
  const LimitsResult result = watched(request.options.control, request.display.quiet,
                                      [&] { return limits(request.options); });
  report(to_json(result), request.display, [&] { print_limits(result); });
}

void add_theory_options(CLI::App& command, LimitsOptions& options) {
  add_integer(command, "--degree", options.degree, "Of the polynomials (default: ln n, rounded up)")
      ->group("Low degree");
  add_choice(command, "--prior", options.prior, "Exactly k non-zeros, or each with chance k / n")
      ->group("Low degree");
  add_choice(command, "--contraction", options.contraction, "As in `recover`")->group("Predictor");
  command.add_flag_callback(
             "--no-split", [&options] { options.split = false; }, "As in `recover`")
      ->group("Predictor");
  const std::string group = "Theorems 1 and 2";
  add_number(command, "--flatness", options.flatness, "Weights are within this factor of 1/sqrt k")
      ->capture_default_str()
      ->group(group);
  add_integer(command, "--spikes", options.spikes, "How many, with disjoint supports")
      ->capture_default_str()
      ->group(group);
  add_number(command, "--ratio", options.ratio, "The strongest spike over the weakest")
      ->capture_default_str()
      ->group(group);
}

}  // namespace

void add_limits(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "limits", "Say how strong a sparse spike must be to be found, and at what cost");
  const auto request = std::make_shared<LimitsRequest>();
  LimitsOptions& options = request->options;
  add_large_count(command, "-n,--n", options.n, "Side of the array: 200, or 1e9")->required();
  add_integer(command, "--order", options.order, "Modes of the array, 2 to 6")->required();
  add_large_count(command, "-k,--k", options.k, "Non-zeros of the spike's vector")->required();
  add_number(command, "--snr", options.snr, "A strength over sigma, to name the t that finds it");
  add_output(command, request->display);
  add_time_limit(command, options.control);
  add_threads(command, options.control);
  add_display(command, request->display);
  add_theory_options(command, options);
  command.callback([request] { run_limits(*request); });
}

}  // namespace planted::cli
