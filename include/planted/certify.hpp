#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planted/cluster_certificate.hpp"

namespace planted {

struct CertificateSettings {
  /// The automatic choice is the common rivals if they are informative and quick, else the matched.
  Rivals rivals = Rivals::automatic;
  double slack = 1.05;      ///< See ClusterClaim.
  double size_share = 0.9;  ///< See ClusterClaim.
  /// Up to this many points, semidefinite programs add to the guarantee. At most 2,000.
  Index program_limit = 200;
};

struct CertifyOptions {
  CertificateSettings certificate = {};
  Control control = {};
};

/// Hopkins' hypothesis: the squared Frobenius distance of a cluster's fourth moments, whitened by
/// its covariance, from a Gaussian's.
struct GaussianDistance {
  double distance;
  double typical;  ///< For a large Gaussian sample, scaled to this many rows.
  Index rows;      ///< That it was measured on.
};

struct Certification {
  ClusterCertificate certificate = {};
  /// If nothing is guaranteed: the pairs of clusters that are most to blame.
  std::vector<std::array<int, 2>> overlapping = {};
  /// For each cluster that has more rows than columns.
  std::vector<std::optional<GaussianDistance>> gaussian_distances = {};
};

/// The clusters that some labels make.
struct Partition {
  Index rows = 0;
  Index width = 0;
  std::vector<Index> sizes = {};  ///< In rows.
  /// The means of the rows, by their weights and over the cells that are present; NaN if none is.
  std::vector<std::vector<double>> centers = {};
  Index outliers = 0;

  [[nodiscard]] int k() const { return static_cast<int>(sizes.size()); }
};

struct CertifyResult {
  Status status = Status::done;
  CertifyOptions settings = {};
  Partition partition = {};
  /// None if it was cancelled, or if some cluster has no row without missing cells.
  std::optional<Certification> certification = {};
  double seconds = 0;
};

/// Certifies anybody's labels, which run from 0 with none unused; -1 is an outlier. Outliers and
/// rows with missing cells are trimmed. Throws InputError.
[[nodiscard]] CertifyResult certify(const TableView& points, std::span<const int> labels,
                                    const CertifyOptions& options = {});

inline constexpr std::string_view no_certificate_statement =
    "Nothing is guaranteed: the certificate was skipped or interrupted, or a cluster has no row "
    "without missing cells.";

/// What the certificate guarantees, or that it guarantees nothing, in plain words. Clusters go by
/// their numbers unless they have names.
[[nodiscard]] std::string statement(const ClusterCertificate& certificate,
                                    std::span<const std::array<int, 2>> overlapping = {},
                                    std::span<const std::string> names = {});

}  // namespace planted
