#include "cluster_options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "options.hpp"
#include "planted/files.hpp"

namespace planted::cli {

void add_certificate_options(CLI::App& command, std::optional<std::string>& file,
                             CertificateSettings& settings) {
  const std::string group = "Certificate";
  add_file(command, "--certificate", file, "Save it, for `verify`")->group(group);
  add_choice(command, "--rivals", settings.rivals,
             "Held to all clusters' size and spread, or to their main one's")
      ->group(group);
  add_number(command, "--slack", settings.slack,
             "A rival's spread may be this many times a cluster's")
      ->capture_default_str()
      ->group(group);
  add_number(command, "--size-share", settings.size_share,
             "A rival's least size, as a share of a cluster's")
      ->capture_default_str()
      ->group(group);
  add_integer(command, "--program-limit", settings.program_limit,
              "Most points for which semidefinite programs add to it")
      ->capture_default_str()
      ->group(group);
}

void RowOutputs::add_to(CLI::App& command) {
  add_file(command, "--labels", labels,
           "Save each row's cluster as .csv or .npy; -1 is an outlier");
  add_file(command, "--probabilities", probabilities,
           "Save each row's chance of each cluster, and of being an outlier");
}

void RowOutputs::write(const DataTable& table, std::span<const int> row_labels,
                       const std::vector<double>& row_probabilities) const {
  if (labels) write_labels(*labels, row_labels, table.row_names);
  if (!probabilities) return;
  const Index rows = std::ssize(row_labels);
  std::vector<std::string> headings(std::ssize(row_probabilities) / rows, "outlier");
  for (std::size_t cluster = 0; cluster + 1 < headings.size(); ++cluster)
    headings[cluster] = fmt::format("cluster_{}", cluster);
  write_table(*probabilities, {row_probabilities.data(), {rows, std::ssize(headings)}}, headings,
              table.row_names);
}

DataTable read_points(const std::string& file, TableOptions options, const Control& control) {
  options.threads = control.threads;
  return read_table(file, options);
}

DataTable read_like(const Naming& naming, const std::string& file, const TableOptions& options,
                    const Control& control) {
  return read_points(file, options_like(naming, file, options), control);
}

void write_certificate(const std::optional<std::string>& file,
                       const std::optional<Certification>& certification, const Naming& naming) {
  if (!file) return;
  if (!certification) return print_no_certificate(*file);
  write_text(*file, to_json(certification->certificate, naming));
}

}  // namespace planted::cli
