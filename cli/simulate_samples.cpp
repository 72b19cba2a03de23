#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "planted/files.hpp"
#include "planted/sparse_pca_documents.hpp"
#include "planted/tables.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct SimulateSamplesRequest {
  std::string file;
  SimulateSamplesOptions options;
  Display display;
};

void write_samples(SimulateSamplesRequest& request) {
  const std::string truth_file =
      std::filesystem::path(request.file).replace_extension().string() + ".truth.json";
  check_outputs({request.file, truth_file}, {});
  const SimulatedSamples simulated = watched(request.options.control, request.display.quiet,
                                             [&] { return simulate_samples(request.options); });
  if (simulated.status != Status::done) return print_notice("interrupted; nothing was written");

  const std::string document = to_json(simulated);
  write_table(request.file, simulated.samples.view, {});
  write_text(truth_file, document);
  show(document, request.display, [&] {
    const SimulateSamplesOptions& used = simulated.settings;
    const std::size_t spikes = used.strengths.size();
    fmt::print("{}: {} samples of {} variables, {}, with {} spike{} of {} variables\ntruth in {}\n",
               printable(request.file), used.n, used.d, name_of(used.precision), spikes,
               spikes == 1 ? "" : "s", used.k, printable(truth_file));
  });
}

}  // namespace

void add_simulate_samples(CLI::App& simulate) {
  CLI::App& command =
      *simulate.add_subcommand("samples", "Gaussian samples whose covariance has sparse spikes");
  const auto request = std::make_shared<SimulateSamplesRequest>();
  SimulateSamplesOptions& options = request->options;
  add_integer(command, "--n", options.n, "Samples")->required();
  add_integer(command, "-d,--d", options.d, "Variables")->required();
  add_integer(command, "-k,--k", options.k, "Variables in each spike")->required();
  add_number(command, "--strength,--beta", options.strengths,
             "The variance that each spike adds: 5,3 (default: none)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("X[,X...]");
  add_number(command, "--flatness", options.flatness, "A: weights are within a factor A of flat")
      ->capture_default_str();
  add_choice(command, "--dtype", options.precision, "Type of the entries");
  add_file(command, "-o,--output", request->file,
           "NAME.npy or NAME.csv; the truth goes to NAME.truth.json")
      ->required();
  add_common(command, options.seed, options.control, request->display);
  command.callback([request] { write_samples(*request); });
}

}  // namespace planted::cli
