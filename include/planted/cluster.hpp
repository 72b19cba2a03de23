#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "planted/certify.hpp"
#include "planted/mixture.hpp"

// Clusters the rows of a table, and certifies the result.
namespace planted {

/// The automatic method searches among mixtures. The others round a pseudoexpectation: of the
/// pairwise program, or of Hopkins' as published.
enum class ClusterMethod { automatic, sos, sos_literal };

struct ClusterOptions {
  std::optional<int> k = {};  ///< From 1 to 1,000. Without it, the number of clusters is found.
  ClusterMethod method = ClusterMethod::automatic;
  /// The order of the moments that a sum-of-squares method bounds: 2, 4, 6 or 8 (default 4), and
  /// for the literal one 2 (the default) or 4.
  std::optional<int> moment = {};
  Covariance covariance = Covariance::automatic;
  double min_share = 0.005;  ///< Without k, a clump is no cluster if it has less than this share,
                             ///< and less than a quarter of a typical one.
  double effort = 1;         ///< Multiplies the number of starts.
  /// One for each row, or none. Only their ratios matter. The certificate counts rows, and trims
  /// those of no weight.
  std::span<const double> weights = {};
  bool probabilities = false;
  std::optional<CertificateSettings> certificate = CertificateSettings();
  std::uint64_t seed = 0;
  Control control = {};
};

/// The program that a sum-of-squares method solved.
struct SosProgramReport {
  bool converged = false;  ///< If not, the labels are rounded from an inexact solution.
  double size = 0;         ///< Of the sets.
  double bound = 0;        ///< On their moments, for data of unit noise.
  Index steps = 0;
  std::vector<Index> rows = {};           ///< That were in it. The model labels the others.
  std::vector<double> comembership = {};  ///< The pseudoexpectation of w w' on those, row by row.
};

struct ClusterResult {
  Status status = Status::done;
  ClusterOptions settings = {};  ///< As used, but without the weights.
  bool weighted = false;
  /// Clusters are numbered from the largest, and those of one size by their centres.
  Partition partition = {};
  std::vector<int> labels = {};            ///< -1 for an outlier.
  std::vector<double> probabilities = {};  ///< If asked for; see Prediction.
  MixtureModel model = {};
  std::optional<SosProgramReport> program = {};
  std::optional<Certification> certification = {};  ///< See CertifyResult.
  double seconds = 0;
  double certify_seconds = 0;  ///< The part spent on the certificate.
};

/// Each row is a point, and NaN is a missing cell. Throws InputError.
[[nodiscard]] ClusterResult cluster(const TableView& points, const ClusterOptions& options = {});

}  // namespace planted
