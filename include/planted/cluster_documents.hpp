#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "planted/cluster.hpp"
#include "planted/documents.hpp"
#include "planted/tables.hpp"

// The files of the clustering commands (docs/formats.md). Reading throws InputError.
namespace planted {

/// What the user's files call things. Each list is empty if they do not say.
struct Naming {
  std::vector<std::string> columns = {};
  std::vector<Index> positions = {};  ///< Of those columns in the file, unless it has no others.
  std::vector<std::string> cluster_names = {};
};

[[nodiscard]] Naming naming_for(const DataTable& table, const TableOptions& options);

/// Options that read the columns which a saved result was made from, unless they choose others.
[[nodiscard]] TableOptions options_like(const Naming& naming, const std::filesystem::path& path,
                                        TableOptions options);

[[nodiscard]] std::string to_json(const ClusterResult& result, const Naming& naming = {},
                                  double read_seconds = 0);
[[nodiscard]] std::string to_json(const CertifyResult& result, const Naming& naming = {},
                                  double read_seconds = 0);
[[nodiscard]] std::string to_json(const Prediction& prediction, double read_seconds = 0);
[[nodiscard]] std::string to_json(const ClusterCertificate& certificate, const Naming& naming = {});
[[nodiscard]] std::string to_json(const Verdict& verdict, const ClusterCertificate& certificate,
                                  const Naming& naming = {}, double read_seconds = 0,
                                  double solve_seconds = 0);

/// The model in a saved result of cluster().
[[nodiscard]] std::pair<MixtureModel, Naming> read_model(const DocumentSource& source);

/// As opposed to any other kind of file.
[[nodiscard]] bool is_cluster_certificate(const std::filesystem::path& path);
/// Whether it proves anything is for verify().
[[nodiscard]] std::pair<ClusterCertificate, Naming> read_cluster_certificate(
    const DocumentSource& source);

constexpr std::array<std::string_view, 3> names(ClusterMethod /*tag*/) {
  return {"auto", "sos", "sos-literal"};
}
constexpr std::array<std::string_view, 3> names(Rivals /*tag*/) {
  return {"auto", "common", "matched"};
}
constexpr std::array<std::string_view, 9> names(Covariance /*tag*/) {
  return {"auto",     "tied-spherical", "spherical", "tied-diagonal", "scaled-diagonal",
          "diagonal", "tied",           "scaled",    "full"};
}

}  // namespace planted
