#include "planted/simulate.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "planted/documents.hpp"
#include "planted/files.hpp"
#include "summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct TensorRequest {
  std::string file;
  Index side = 0;
  std::uint8_t order = 3;
  SimulateTensorOptions options;
  Display display;
};

void run(TensorRequest& request) {
  SimulateTensorOptions& options = request.options;
  if (options.shape.empty()) options.shape.assign(request.order, request.side);
  std::filesystem::path truth_file = request.file;
  if (truth_file.extension() == ".npy") truth_file.replace_extension();
  truth_file += ".truth.json";
  check_outputs({request.file, truth_file}, {});

  const SimulatedTensor simulated =
      watched(options.control, request.display.quiet, [&] { return simulate_tensor(options); });
  if (simulated.status != Status::done) return print_notice("interrupted; nothing was written");

  const std::string document = to_json(simulated);
  write_npy(request.file, simulated.tensor.view);
  write_text(truth_file, document);
  show(document, request.display,
       [&] { print_simulation(request.file, truth_file.string(), simulated); });
}

void add_tensor(CLI::App& simulate) {
  CLI::App& command = *simulate.add_subcommand("tensor", "Sparse spikes in Gaussian noise");
  const auto request = std::make_shared<TensorRequest>();
  SimulateTensorOptions& options = request->options;
  auto* shape = add_counts(command, "--shape", options.shape, "Size of each mode: 400,100,50");
  auto* side = add_integer(command, "--n", request->side, "Or the side of a cube")->excludes(shape);
  add_integer(command, "--order", request->order, "The cube's order")
      ->default_str("3")
      ->needs(side);
  add_counts(command, "-k,--k", options.k, "Non-zeros per spike: 12, or per mode 12,8,6")
      ->required();
  add_number(command, "--strength", options.strengths, "One per spike: 30,-20 (default: none)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("X[,X...]");
  add_choice(command, "--model", options.model, "auto is symmetric for one k on a cube");
  add_number(command, "--sigma", options.sigma, "Noise level of one entry")->capture_default_str();
  add_number(command, "--flatness", options.flatness, "A: weights are within a factor A of flat")
      ->capture_default_str();
  command.add_flag_callback(
      "--positive", [&options] { options.random_signs = false; }, "Give no weight a negative sign");
  add_integer(command, "--overlap", options.overlap,
              "Indices that consecutive spikes share per mode")
      ->default_str("0");
  command.add_flag("--symmetric-noise", options.symmetric_noise, "Make the whole array symmetric");
  add_choice(command, "--dtype", options.precision, "Type of the entries");
  add_file(command, "-o,--output", request->file, "NAME.npy; the truth goes to NAME.truth.json")
      ->required();
  add_common(command, options.seed, options.control, request->display);
  command.callback([request, shape, side] {
    if (shape->empty() && side->empty()) throw CLI::RequiredError("--shape or --n");
    run(*request);
  });
}

}  // namespace

void add_simulate(CLI::App& app) {
  CLI::App& simulate =
      *app.add_subcommand("simulate", "Make data with a known signal")->require_subcommand(1);
  add_tensor(simulate);
  add_simulate_samples(simulate);
  add_simulate_hypergraph(simulate);
  add_simulate_mixture(simulate);
}

}  // namespace planted::cli
