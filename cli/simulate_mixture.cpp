#include "planted/simulate_mixture.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/files.hpp"
#include "planted/tables.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct SimulateMixtureRequest {
  std::string file;
  SimulateMixtureOptions options;
  Display display;
};

void write_mixture(SimulateMixtureRequest& request) {
  const std::string stem = std::filesystem::path(request.file).replace_extension().string();
  const std::string truth_file = stem + ".truth.json";
  const std::string labels_file =
      stem + (has_npy_extension(request.file) ? ".labels.npy" : ".labels.csv");
  check_outputs({request.file, labels_file, truth_file}, {});

  const SimulatedMixture simulated = watched(request.options.control, request.display.quiet,
                                             [&] { return simulate_mixture(request.options); });
  if (simulated.status != Status::done) return print_notice("interrupted; nothing was written");

  const std::string document = to_json(simulated);
  write_table(request.file, simulated.points.view, {});
  write_labels(labels_file, simulated.labels);
  write_text(truth_file, document);
  const SimulateMixtureOptions& used = simulated.settings;
  show(document, request.display, [&] {
    fmt::print(
        "{}: {} x {} {}, k = {}, {} layout, separation {:.4g}, {} outliers\nlabels in {}, truth in "
        "{}\n",
        printable(request.file), used.n, used.d, name_of(used.precision), used.k,
        name_of(used.layout), used.separation, simulated.outliers, printable(labels_file),
        printable(truth_file));
  });
}

void add_mixture_families(CLI::App& command, SimulateMixtureOptions& options) {
  const auto family = [&](const std::string& name, auto& value, const std::string& help) {
    add_number(command, name, value, help)
        ->type_name("X")
        ->group("Families, which can be combined");
  };
  family("--pancakes", options.pancakes, "Parallel pancakes, X times as wide as they are thick");
  family("--elongation", options.elongation, "A random shape per cluster, X times as long as wide");
  family("--skew", options.skew, "Log-normal noise, exp(X Gaussian) standardised");
  family("--student-t", options.student_t, "Heavy tails, with X degrees of freedom");
  family("--size-ratio", options.size_ratio, "Largest cluster over smallest");
  family("--scale-ratio", options.scale_ratio, "Widest cluster over narrowest");
  family("--unit-ratio", options.unit_ratio, "Mixed units: multiply the columns by 1 to X");
  family("--offset", options.offset, "Add X to every entry");
  family("--missing", options.missing, "Share of the cells that are missing");
  family("--outliers", options.outliers, "Share of the points that are outliers");
  add_integer(command, "--clumps", options.clumps,
              "Gather the outliers in N clumps, not scattered");
}

}  // namespace

void add_simulate_mixture(CLI::App& simulate) {
  CLI::App& command = *simulate.add_subcommand("mixture", "Clusters of points, with their labels");
  const auto request = std::make_shared<SimulateMixtureRequest>();
  SimulateMixtureOptions& options = request->options;
  add_integer(command, "--n", options.n, "Points, outliers included")->required();
  add_integer(command, "-d,--d", options.d, "Coordinates")->default_str(std::to_string(options.d));
  add_integer(command, "-k,--k", options.k, "Clusters")->default_str(std::to_string(options.k));
  add_number(command, "--separation", options.separation, "Least distance between centres")
      ->capture_default_str();
  add_choice(command, "--layout", options.layout,
             "Of the centres; auto is a simplex if k <= d + 1");
  add_mixture_families(command, options);
  add_choice(command, "--dtype", options.precision, "Type of the entries");
  add_file(command, "-o,--output", request->file,
           "NAME.npy or NAME.csv; labels and truth go beside it")
      ->required();
  add_common(command, options.seed, options.control, request->display);
  command.callback([request] { write_mixture(*request); });
}

}  // namespace planted::cli
