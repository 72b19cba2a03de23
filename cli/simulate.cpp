#include "planted/simulate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "planted/coordinate_files.hpp"
#include "planted/files.hpp"
#include "planted/simulate_hypergraph.hpp"
#include "planted/simulate_mixture.hpp"
#include "planted/sparse_pca_documents.hpp"
#include "planted/tables.hpp"
#include "spike_summary.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

template <class Options>
struct SimulateRequest {
  std::string file;
  Options options;
  Display display;

  /// The file's name with another extension.
  [[nodiscard]] std::string beside(const char* extension) const {
    return std::filesystem::path(file).replace_extension(extension).string();
  }

  [[nodiscard]] std::string truth_file() const { return beside(".truth.json"); }

  void add_to(CLI::App& command, const std::string& file_help) {
    add_file(command, "-o,--output", file, file_help)->required();
    add_common(command, options.seed, options.control, display);
  }

  /// Simulates, and saves the data and the truth before the summary says where they are.
  void run(const auto& simulate, const auto& save, const auto& print) {
    check_outputs({file, truth_file()}, {});
    const auto simulated =
        watched(options.control, display.quiet, [&] { return simulate(options); });
    if (simulated.status != Status::done) return print_notice("interrupted; nothing was written");
    const std::string document = to_json(simulated);
    save(simulated);
    write_text(truth_file(), document);
    show(document, display, [&] { print(simulated); });
  }
};

struct TensorRequest : SimulateRequest<SimulateTensorOptions> {
  Index side = 0;
  std::uint8_t order = 3;
};

void add_strengths(CLI::App& command, const std::string& name, std::vector<double>& strengths,
                   const std::string& help) {
  add_number(command, name, strengths, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("X[,X...]");
}

void write_tensor(TensorRequest& request) {
  if (request.options.shape.empty()) request.options.shape.assign(request.order, request.side);
  const auto save = [&](const SimulatedTensor& simulated) {
    write_npy(request.file, simulated.tensor.view);
  };
  request.run(simulate_tensor, save, [&](const SimulatedTensor& simulated) {
    const SimulateTensorOptions& used = simulated.settings;
    fmt::print("{}: {} {}, {} model, noise level {:.4g}\ntruth in {}\n", printable(request.file),
               fmt::join(used.shape, " x "), name_of(used.precision), name_of(used.model),
               used.sigma, printable(request.truth_file()));
    for (std::size_t number = 0; number < simulated.truth.components.size(); ++number) {
      print_spike("spike", number, simulated.truth.components[number], used.sigma);
      fmt::print("\n");
      print_factors(simulated.truth.components[number]);
    }
  });
}

void add_tensor(CLI::App& simulate) {
  CLI::App& command = *simulate.add_subcommand("tensor", "Sparse spikes in Gaussian noise");
  const auto request = std::make_shared<TensorRequest>();
  SimulateTensorOptions& options = request->options;
  auto* shape = add_counts(command, "--shape", options.shape, "Size of each mode: 400,100,50");
  auto* side = add_integer(command, "--n", request->side, "Or the side of a cube")->excludes(shape);
  add_integer(command, "--order", request->order, "The cube's order")
      ->capture_default_str()
      ->needs(side);
  add_counts(command, "-k,--k", options.k, "Non-zeros per spike: 12, or per mode 12,8,6")
      ->required();
  add_strengths(command, "--strength", options.strengths, "One per spike: 30,-20 (default: none)");
  add_choice(command, "--model", options.model, "auto is symmetric for one k on a cube",
             std::optional(Model::hypergraph));
  add_number(command, "--sigma", options.sigma, "Noise level of one entry")->capture_default_str();
  add_number(command, "--flatness", options.flatness, "A: weights are within a factor A of flat")
      ->capture_default_str();
  command.add_flag_callback(
      "--positive", [&options] { options.random_signs = false; }, "Give no weight a negative sign");
  add_integer(command, "--overlap", options.overlap,
              "Indices that consecutive spikes share per mode")
      ->capture_default_str();
  command.add_flag("--symmetric-noise", options.symmetric_noise, "Make the whole array symmetric");
  add_choice(command, "--dtype", options.precision, "Type of the entries");
  request->add_to(command, "NAME.npy; the truth goes to NAME.truth.json");
  command.callback([request, shape, side] {
    if (shape->empty() && side->empty()) throw CLI::RequiredError("--shape or --n");
    write_tensor(*request);
  });
}

void write_samples(SimulateRequest<SimulateSamplesOptions>& request) {
  const auto save = [&](const SimulatedSamples& simulated) {
    write_table(request.file, simulated.samples.view, {});
  };
  request.run(simulate_samples, save, [&](const SimulatedSamples& simulated) {
    const SimulateSamplesOptions& used = simulated.settings;
    fmt::print("{}: {} samples of {} variables, {}, with {} of {} variables\ntruth in {}\n",
               printable(request.file), used.n, used.d, name_of(used.precision),
               counted(used.strengths.size(), "spike"), used.k, printable(request.truth_file()));
  });
}

void add_samples(CLI::App& simulate) {
  CLI::App& command =
      *simulate.add_subcommand("samples", "Gaussian samples whose covariance has sparse spikes");
  const auto request = std::make_shared<SimulateRequest<SimulateSamplesOptions>>();
  SimulateSamplesOptions& options = request->options;
  add_integer(command, "--n", options.n, "Samples")->required();
  add_integer(command, "-d,--d", options.d, "Variables")->required();
  add_integer(command, "-k,--k", options.k, "Variables in each spike")->required();
  add_strengths(command, "--strength,--beta", options.strengths,
                "The variance that each spike adds: 5,3 (default: none)");
  add_number(command, "--flatness", options.flatness, "A: weights are within a factor A of flat")
      ->capture_default_str();
  add_choice(command, "--dtype", options.precision, "Type of the entries");
  request->add_to(command, "NAME.npy or NAME.csv; the truth goes to NAME.truth.json");
  command.callback([request] { write_samples(*request); });
}

void write_hypergraph(SimulateRequest<SimulateHypergraphOptions>& request) {
  check_edges_name(request.file);
  const auto save = [&](const SimulatedHypergraph& simulated) {
    write_edges(request.file, simulated.hypergraph);
  };
  request.run(simulate_hypergraph, save, [&](const SimulatedHypergraph& simulated) {
    const SimulateHypergraphOptions& used = simulated.settings;
    fmt::print("{}: {} nodes, {} edges of {}, density {:.3g}\ntruth in {}\n",
               printable(request.file), used.n, simulated.hypergraph.ends.size(), used.order,
               *used.density, printable(request.truth_file()));
    for (const Spike& set : simulated.truth.components) {
      fmt::print("\nplanted, with {} edges inside: {}\n", set.strength,
                 fmt::join(set.modes[0].support, " "));
    }
  });
}

void add_hypergraph(CLI::App& simulate) {
  CLI::App& command =
      *simulate.add_subcommand("hypergraph", "Random edges, with a denser set of nodes");
  const auto request = std::make_shared<SimulateRequest<SimulateHypergraphOptions>>();
  SimulateHypergraphOptions& options = request->options;
  add_integer(command, "--n", options.n, "Nodes")->required();
  add_integer(command, "--order", options.order, "Nodes in an edge")->capture_default_str();
  auto* k = add_integer(command, "-k,--k", options.k, "Nodes in the planted set (default: none)");
  add_number(command, "--density", options.density, "Chance of an edge (default: 20 per node)");
  add_number(command, "--inside", options.inside, "Chance of an edge within the planted set")
      ->capture_default_str()
      ->needs(k);
  auto* hubs = add_integer(command, "--hubs", options.hubs, "Nodes of high degree outside the set");
  add_number(command, "--hub-rate", options.hub_rate, "A hub multiplies an edge's chance by this")
      ->capture_default_str()
      ->needs(hubs);
  add_number(command, "--power-law", options.power_law, "Exponent of the degrees' law, above 2");
  request->add_to(command,
                  "NAME.csv, .tsv, .txt, .edges or .tns; the truth goes to NAME.truth.json");
  command.callback([request] { write_hypergraph(*request); });
}

void write_mixture(SimulateRequest<SimulateMixtureOptions>& request) {
  const std::string labels_file =
      request.beside(has_npy_extension(request.file) ? ".labels.npy" : ".labels.csv");
  check_outputs({request.file, labels_file, request.truth_file()}, {});
  const auto save = [&](const SimulatedMixture& simulated) {
    write_table(request.file, simulated.points.view, {});
    write_labels(labels_file, simulated.labels);
  };
  request.run(simulate_mixture, save, [&](const SimulatedMixture& simulated) {
    const SimulateMixtureOptions& used = simulated.settings;
    fmt::print(
        "{}: {} x {} {}, k = {}, {} layout, separation {:.4g}, {} outliers\nlabels in {}, truth in "
        "{}\n",
        printable(request.file), used.n, used.d, name_of(used.precision), used.k,
        name_of(used.layout), used.separation, simulated.outliers, printable(labels_file),
        printable(request.truth_file()));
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

void add_mixture(CLI::App& simulate) {
  CLI::App& command = *simulate.add_subcommand("mixture", "Clusters of points, with their labels");
  const auto request = std::make_shared<SimulateRequest<SimulateMixtureOptions>>();
  SimulateMixtureOptions& options = request->options;
  add_integer(command, "--n", options.n, "Points, outliers included")->required();
  add_integer(command, "-d,--d", options.d, "Coordinates")->capture_default_str();
  add_integer(command, "-k,--k", options.k, "Clusters")->capture_default_str();
  add_number(command, "--separation", options.separation, "Least distance between centres")
      ->capture_default_str();
  add_choice(command, "--layout", options.layout,
             "Of the centres; auto is a simplex if k <= d + 1");
  add_mixture_families(command, options);
  add_choice(command, "--dtype", options.precision, "Type of the entries");
  request->add_to(command, "NAME.npy or NAME.csv; labels and truth go beside it");
  command.callback([request] { write_mixture(*request); });
}

}  // namespace

void add_simulate(CLI::App& app) {
  CLI::App& simulate =
      *app.add_subcommand("simulate", "Make data with a known signal")->require_subcommand(1);
  add_tensor(simulate);
  add_samples(simulate);
  add_hypergraph(simulate);
  add_mixture(simulate);
}

}  // namespace planted::cli
