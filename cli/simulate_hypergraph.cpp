#include "planted/simulate_hypergraph.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "outputs.hpp"
#include "planted/coordinate_files.hpp"
#include "planted/files.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct SimulateHypergraphRequest {
  std::string file;
  SimulateHypergraphOptions options;
  Display display;
};

void write_hypergraph(SimulateHypergraphRequest& request) {
  const std::string truth_file =
      std::filesystem::path(request.file).replace_extension(".truth.json").string();
  check_edges_name(request.file);
  check_outputs({request.file, truth_file}, {});

  const SimulatedHypergraph simulated =
      watched(request.options.control, request.display.quiet,
              [&] { return simulate_hypergraph(request.options); });
  if (simulated.status != Status::done) return print_notice("interrupted; nothing was written");

  const std::string document = to_json(simulated);
  write_edges(request.file, simulated.hypergraph);
  write_text(truth_file, document);
  const SimulateHypergraphOptions& used = simulated.settings;
  show(document, request.display, [&] {
    fmt::print("{}: {} nodes, {} edges of {}, density {:.3g}\ntruth in {}\n",
               printable(request.file), used.n, simulated.hypergraph.ends.size(), used.order,
               *used.density, printable(truth_file));
    for (const Spike& set : simulated.truth.components) {
      fmt::print("\nplanted, with {} edges inside: {}\n", set.strength,
                 fmt::join(set.modes[0].support, " "));
    }
  });
}

}  // namespace

void add_simulate_hypergraph(CLI::App& simulate) {
  CLI::App& command =
      *simulate.add_subcommand("hypergraph", "Random edges, with a denser set of nodes");
  const auto request = std::make_shared<SimulateHypergraphRequest>();
  SimulateHypergraphOptions& options = request->options;
  add_integer(command, "--n", options.n, "Nodes")->required();
  add_integer(command, "--order", options.order, "Nodes in an edge")
      ->default_str(std::to_string(options.order));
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
  add_file(command, "-o,--output", request->file,
           "NAME.csv, .tsv, .txt, .edges or .tns; the truth goes to NAME.truth.json")
      ->required();
  add_common(command, options.seed, options.control, request->display);
  command.callback([request] { write_hypergraph(*request); });
}

}  // namespace planted::cli
