#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "commands.hpp"
#include "options.hpp"
#include "planted/sparse_pca_documents.hpp"
#include "spike_summary.hpp"
#include "table_options.hpp"
#include "terminal.hpp"

namespace planted::cli {
namespace {

struct SparsePcaRequest {
  std::string file;
  TableOptions table;
  SparsePcaOptions options;
  std::optional<std::string> truth_file;
  std::optional<std::string> scores_file;
  Display display;
};

/// The largest weights first. A variable without a name goes by its column in the file.
void print_loadings(const SparseComponent& component, const DataTable& table) {
  constexpr std::size_t most_shown = 20;
  for (const std::size_t at : heaviest_places(component, most_shown)) {
    const Index variable = component.support[at];
    const bool named = !table.names.empty() && !table.names[variable].empty();
    fmt::print("  {:7.4f}  {}\n", component.weights[at],
               named ? printable(table.names[variable])
                     : fmt::format("column {}", table.positions[variable]));
  }
  if (component.support.size() > most_shown)
    fmt::print("  and {} more, which --json lists\n", component.support.size() - most_shown);
}

void print_sparse_components(const SparsePcaResult& result, const DataTable& table) {
  if (result.missing > 0)
    fmt::print("  missing cells, which take their column's mean: {}\n", result.missing);
  if (result.constant > 0) fmt::print("  constant variables: {}\n", result.constant);
  double explained = 0;
  for (std::size_t number = 0; number < result.components.size(); ++number) {
    const SparseComponent& component = result.components[number];
    fmt::print("\nComponent {}: {}variance {:.6g}, {:.3g}% of the total\n", number,
               number > 0 ? "added " : "", component.variance, 100 * component.variance_share);
    const std::string rivals = fmt::format("choice of {}", component.support.size());
    if (component.optimal) {
      fmt::print("  Proved optimal: no {} explains more.\n", rivals);
    } else {
      fmt::print("  Not proved optimal: no {} explains more than {:.6g}, a gap of {:.2g}%.\n",
                 rivals, component.upper_bound, 100 * component.gap);
    }
    print_loadings(component, table);
    explained += component.variance_share;
  }
  fmt::print("\nExplained {:.3g}% of the variance in {}.\n", 100 * explained,
             describe_duration(result.seconds));
  if (result.status != Status::done) {
    fmt::print("{}, so this is the best so far.\n",
               result.status == Status::cancelled ? "Interrupted" : "The time limit was reached");
  } else if (!std::ranges::all_of(result.components, &SparseComponent::optimal)) {
    fmt::print("More --nodes than {} may narrow the gap.\n", result.settings.nodes);
  }
}

void write_scores(const std::string& file, const SparsePcaResult& result, const DataTable& table) {
  const Index count = std::ssize(result.components);
  if (count == 0) return print_notice("there is no component, so no scores were written");
  std::vector<std::string> headings(count);
  for (Index number = 0; number < count; ++number)
    headings[number] = fmt::format("component_{}", number);
  write_table(file, {result.scores.data(), {result.shape[0], count}}, headings, table.row_names);
}

void run(SparsePcaRequest& request) {
  check_outputs({request.display.file, request.scores_file}, {request.file, request.truth_file});
  SparsePcaOptions& options = request.options;
  options.scores = request.scores_file.has_value();
  request.table.threads = options.control.threads;
  const Stopwatch reading;
  const DataTable table =
      (options.covariance ? read_covariance : read_table)(request.file, request.table);
  std::optional<Truth> truth;
  if (request.truth_file) {
    truth = read_truth(*request.truth_file);
    check_samples_truth(*truth, table.values.view.shape[1]);
  }
  const double read_seconds = reading.seconds();

  const SparsePcaResult result = watched(options.control, request.display.quiet,
                                         [&] { return sparse_pca(table.values.view, options); });
  const auto scored = truth ? std::optional(score(result, *truth)) : std::nullopt;
  const std::string document =
      to_json(result, {table.names, table.positions}, read_seconds, scored);
  report(document, request.display, [&] {
    fmt::print("{}\n", describe_table(request.file, table));
    if (!options.covariance && result.shape[0] == result.shape[1])
      fmt::print("  read as samples; if it is a covariance, give --covariance\n");
    print_sparse_components(result, table);
    if (scored) print_score(*scored);
  });
  if (request.scores_file) write_scores(*request.scores_file, result, table);
}

}  // namespace

void add_sparse_pca(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "sparse-pca", "Find the k variables that explain most variance, with a proof or a gap");
  const auto request = std::make_shared<SparsePcaRequest>();
  SparsePcaOptions& options = request->options;
  command.add_option("FILE", request->file, "A table or matrix, with a row for each sample")
      ->required();
  add_counts(command, "-k,--k", options.k, "Variables in a component: 5 or all, or in each: 5,3")
      ->required();
  add_integer(command, "--components", options.components, "How many (default: one for each k)");
  command.add_flag("--covariance", options.covariance,
                   "FILE is a covariance or correlation matrix");
  command.add_flag("--scale", options.scale, "Give every variable unit variance first");
  add_integer(command, "--nodes", options.nodes, "Each component's budget for branch and bound")
      ->capture_default_str();
  add_number(command, "--tolerance", options.tolerance, "The relative gap that counts as optimal")
      ->capture_default_str();
  add_file(command, "--scores", request->scores_file, "Save each sample's scores as .csv or .npy");
  add_file(command, "--truth", request->truth_file,
           "Score against the truth of `simulate samples`");
  add_output(command, request->display);
  add_time_limit(command, options.control);
  add_common(command, options.seed, options.control, request->display);
  add_table_options(command, request->table);
  command.callback([request] { run(*request); });
}

}  // namespace planted::cli
