#pragma once

#include <CLI/App.hpp>
#include <optional>
#include <string>

#include "planted/cluster_documents.hpp"
#include "table_options.hpp"

// What the commands on tables of points share.
namespace planted::cli {

/// Adds --certificate and the certificate's settings.
void add_certificate_options(CLI::App& command, std::optional<std::string>& file,
                             CertificateSettings& settings);

/// Where each row's label and probabilities are saved.
struct RowOutputs {
  std::optional<std::string> labels;
  std::optional<std::string> probabilities;

  void add_to(CLI::App& command);
  void write(const DataTable& table, std::span<const int> row_labels,
             const std::vector<double>& row_probabilities) const;
};

DataTable read_points(const std::string& file, TableOptions options, const Control& control);
DataTable read_like(const Naming& naming, const std::string& file, const TableOptions& options,
                    const Control& control);

/// Says so if there is none to write.
void write_certificate(const std::optional<std::string>& file,
                       const std::optional<Certification>& certification, const Naming& naming);

}  // namespace planted::cli
