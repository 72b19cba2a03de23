#include "cluster_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "terminal.hpp"

namespace planted::cli {
namespace {

constexpr std::size_t most_listed_clusters = 20;
constexpr std::size_t most_listed_columns = 6;

std::string describe_ending(Status status, double seconds) {
  if (status == Status::done) return fmt::format("in {}", describe_duration(seconds));
  return fmt::format("as the best so far when {} after {}",
                     status == Status::cancelled ? "interrupted" : "time ran out",
                     describe_duration(seconds));
}

/// Enough digits to tell the clusters apart, however far they are from the origin.
int digits_for(const Partition& partition, std::size_t column) {
  const auto value = [column](const std::vector<double>& center) { return center[column]; };
  const auto [least, most] = std::ranges::minmax(partition.centers, {}, value);
  const double ratio = std::abs(value(most)) / (value(most) - value(least));
  return ratio > 10 && std::isfinite(ratio) ? std::min(15, 4 + static_cast<int>(std::log10(ratio)))
                                            : 4;
}

void print_clusters(const Partition& partition, const std::optional<Certification>& certification,
                    const Naming& naming) {
  fmt::print("\n  {:>10} {:>9} {:>13}   centre\n", "cluster", "rows",
             certification ? "non-Gaussian" : "");
  const std::size_t listed = std::min(partition.sizes.size(), most_listed_clusters);
  for (std::size_t cluster = 0; cluster < listed; ++cluster) {
    const std::vector<double>& center = partition.centers[cluster];
    std::string cells;
    for (std::size_t column = 0; column < std::min(center.size(), most_listed_columns); ++column) {
      cells += std::isnan(center[column])
                   ? fmt::format(" {:>9}", "-")
                   : fmt::format(" {:>9.{}g}", center[column], digits_for(partition, column));
    }
    const auto distance = certification ? certification->gaussian_distances[cluster] : std::nullopt;
    fmt::print("  {:>10} {:>9} {:>13} {}{}\n",
               naming.cluster_names.empty() ? std::to_string(cluster)
                                            : printable(naming.cluster_names[cluster]),
               partition.sizes[cluster],
               distance ? fmt::format("{:.2f}", distance->distance / distance->typical) : "", cells,
               center.size() > most_listed_columns ? " ..." : "");
  }
  if (listed < partition.sizes.size())
    fmt::print("  and {} more (see --json)\n", partition.sizes.size() - listed);
  if (certification) {
    fmt::print(
        "  (non-Gaussian: the fourth moments' distance from a Gaussian's; about 1 is typical)\n");
  }
  fmt::print("\n");
}

void print_guarantee(const std::optional<Certification>& certification, const Naming& naming) {
  if (!certification) return print_wrapped(std::string(no_certificate_statement));
  print_wrapped(
      statement(certification->certificate, certification->overlapping, naming.cluster_names));
  const std::optional<LossGuarantee>& loss = certification->certificate.claim.guarantee.loss;
  if (!loss || loss->lower_bound <= 0) return;
  const double excess = std::ceil(1000 * ((loss->loss / loss->lower_bound) - 1 - 1e-6)) / 10;
  fmt::print("Their k-means loss, {:.6g}, is at most {:g}% above the least possible.\n", loss->loss,
             std::max(excess, 0.001));
}

void print_model(const ClusterResult& result) {
  if (const auto& program = result.program) {
    fmt::print("Rounded from the {} program on {} (moment {}, sets of {:.4g}, bound {:.3g}).\n",
               result.settings.method == ClusterMethod::sos ? "pairwise" : "literal",
               counted(std::ssize(program->rows), "point"), *result.settings.moment, program->size,
               program->bound);
    return;
  }
  const MixtureModel& model = result.model;
  fmt::print("Model: {}, {} covariances, {}.\n", counted(std::ssize(model.components), "component"),
             name_of(model.covariance),
             model.has_heavy_tails() ? fmt::format("Student-t tails ({} of freedom)",
                                                   counted(model.degrees_of_freedom, "degree"))
                                     : "Gaussian tails");
}

}  // namespace

void print_clustering(const ClusterResult& result, const Naming& naming) {
  fmt::print("Found {} and {} {}.\n", counted(result.partition.k(), "cluster"),
             counted(result.partition.outliers, "outlier"),
             describe_ending(result.status, result.seconds));
  print_model(result);
  print_clusters(result.partition, result.certification, naming);
  if (result.settings.certificate) print_guarantee(result.certification, naming);
}

void print_certification(const CertifyResult& result, const Naming& naming) {
  fmt::print("Examined {} and {} {}.\n", counted(result.partition.k(), "cluster"),
             counted(result.partition.outliers, "outlier"),
             describe_ending(result.status, result.seconds));
  print_clusters(result.partition, result.certification, naming);
  print_guarantee(result.certification, naming);
}

void print_prediction(const Prediction& prediction) {
  print_wrapped(fmt::format("Rows in each cluster, from 0: {}. Outliers: {}.",
                            fmt::join(prediction.sizes, ", "), prediction.outliers));
}

}  // namespace planted::cli
