#include "cluster/certifier.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/lines.hpp"
#include "cluster/loss_program.hpp"
#include "cluster/overlap_program.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "verify/cluster_checker.hpp"

namespace planted {
namespace {

// In products. Common rivals take every cluster's moments on every line.
constexpr double most_common_work = 5e8;
constexpr Index most_program_clusters = 15;

/// Up to three digits, with room for another processor's rounding.
double rounded_up(double epsilon) {
  if (epsilon <= 0) return 0;
  const double unit = std::pow(10.0, 2 - std::floor(std::log10(std::max(epsilon, 1e-12))));
  return std::min(1.0, std::ceil(epsilon * (1 + 1e-6) * unit) / unit);
}

Guarantee as_stated(Guarantee guarantee) {
  guarantee.histogram_epsilon = rounded_up(guarantee.histogram_epsilon);
  if (auto& epsilon = guarantee.pseudoexpectation_epsilon) epsilon = rounded_up(*epsilon + 1e-7);
  guarantee.informative = guarantee.informative && guarantee.epsilon <= most_informative_epsilon;
  if (guarantee.loss) {
    guarantee.loss->lower_bound *= 1 - 1e-7;
    if (auto& epsilon = guarantee.loss->epsilon) epsilon = rounded_up(*epsilon);
  }
  guarantee.epsilon =
      std::min(guarantee.histogram_epsilon, guarantee.pseudoexpectation_epsilon.value_or(1));
  return guarantee;
}

std::vector<int> each_alone(const std::vector<Tally>& clusters) {
  std::vector<int> groups(clusters.size());
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

struct Checked {
  ClusterClaim claim;
  ClaimChecker checker;

  void restate() { claim.guarantee = as_stated(checker.guarantee(claim)); }
};

class Certifier {
 public:
  Certifier(const Rows& table, std::span<const int> labels, const CertificateSettings& settings,
            Monitor& monitor)
      : table_(table), labels_(labels), settings_(settings), monitor_(monitor) {}

  /// `groups` takes the labels to the clusters.
  [[nodiscard]] Checked best_claim(const std::vector<Tally>& clusters,
                                   std::vector<int> groups) const {
    ClusterClaim claim{.groups = std::move(groups),
                       .slack = settings_.slack,
                       .size_share = settings_.size_share,
                       .lines = lines_between(clusters)};
    for (const Tally& cluster : clusters)
      claim.centers.emplace_back(cluster.mean.begin(), cluster.mean.end());
    if (settings_.rivals == Rivals::common) return common(std::move(claim));
    Checked matched = checked(claim);
    const Guarantee& narrow = matched.claim.guarantee;
    const double work = static_cast<double>(narrow.points * table_.width()) *
                        static_cast<double>(claim.lines.size());
    // Matched rivals are among the common ones, so their histograms cannot do better on those.
    if (settings_.rivals == Rivals::matched || work > most_common_work ||
        !(narrow.informative || is_small(matched)))
      return matched;
    Checked wide = common(std::move(claim));
    const Guarantee& guarantee = wide.claim.guarantee;
    const bool is_as_good =
        guarantee.informative && guarantee.epsilon <= std::max(2 * narrow.epsilon, 0.01);
    if (is_as_good || !narrow.informative) return wide;
    return matched;
  }

  void add_loss_proof(Checked& found) const {
    if (!is_small(found) || monitor_.cancelled()) return;
    const auto [points, labels] = found.checker.points();
    LossProof proof = prove_loss(points, labels, monitor_);
    if (monitor_.cancelled()) return;
    found.claim.loss_proof = std::move(proof);
    found.restate();
  }

  /// Unites the clusters that overlap, again and again, until what is left is informative.
  [[nodiscard]] std::optional<ClusterClaim> coarser_claim(
      std::vector<Tally> clusters, std::vector<std::array<int, 2>> overlapping) const {
    std::vector<int> groups = each_alone(clusters);
    while (!overlapping.empty()) {
      const std::vector<int> unions = unite(clusters, overlapping);
      if (clusters.size() < 2) break;
      for (int& group : groups) group = unions[group];
      const Checked found = best_claim(clusters, groups);
      if (found.claim.guarantee.informative) return found.claim;
      overlapping = found.checker.overlapping();
    }
    return {};
  }

 private:
  [[nodiscard]] bool is_small(const Checked& found) const {
    const Index clusters = std::ssize(found.claim.centers);
    return found.claim.guarantee.points <= settings_.program_limit && clusters >= 2 &&
           clusters <= most_program_clusters;
  }

  [[nodiscard]] Checked checked(ClusterClaim claim) const {
    ClaimChecker checker(table_, labels_, claim, monitor_);
    Checked found{std::move(claim), std::move(checker)};
    found.restate();
    return found;
  }

  [[nodiscard]] Checked common(ClusterClaim claim) const {
    claim.rivals = Rivals::common;
    Checked found = checked(std::move(claim));
    if (!is_small(found) || found.claim.guarantee.epsilon == 0) return found;
    auto proof = prove_overlap(found.checker.overlap_question(found.claim), monitor_);
    if (monitor_.cancelled()) return found;
    found.claim.overlap_proof = std::move(proof);
    found.restate();
    return found;
  }

  /// Replaces the clusters by the connected sets of them, and returns where each went.
  static std::vector<int> unite(std::vector<Tally>& clusters,
                                const std::vector<std::array<int, 2>>& pairs) {
    std::vector<int> leaders = each_alone(clusters);
    for (const auto& [first, second] : pairs) {
      const int kept = std::min(leaders[first], leaders[second]);
      const int dropped = std::max(leaders[first], leaders[second]);
      if (kept != dropped) std::ranges::replace(leaders, dropped, kept);
    }
    std::vector<Tally> united;
    std::vector<int> unions(clusters.size());
    for (int cluster = 0; cluster < std::ssize(clusters); ++cluster) {
      if (leaders[cluster] == cluster) {
        unions[cluster] = static_cast<int>(united.size());
        united.push_back(clusters[cluster]);
      } else {
        unions[cluster] = unions[leaders[cluster]];
        united[unions[cluster]] = combined(united[unions[cluster]], clusters[cluster]);
      }
    }
    clusters = std::move(united);
    return unions;
  }

  const Rows& table_;
  std::span<const int> labels_;
  const CertificateSettings& settings_;
  Monitor& monitor_;
};

int checked_cluster_count(std::span<const int> labels, Index rows) {
  require(std::ssize(labels) == rows, "there are {} labels for {} rows", labels.size(), rows);
  const auto [least, most] = std::ranges::minmax(labels);
  require(least >= -1, "a label is {}; labels run from 0, and -1 is an outlier", least);
  require(most >= 0, "every row is labelled an outlier");
  require(most < most_clusters, "the labels make more than {} clusters", most_clusters);
  return most + 1;
}

}  // namespace

void check_settings(const CertificateSettings& settings) {
  require(settings.slack >= 1 && settings.slack <= 1e6, "the slack is {}; it must be from 1 to 1e6",
          settings.slack);
  require(settings.size_share > 0 && settings.size_share <= 1,
          "the size share is {}; it must be above 0 and at most 1", settings.size_share);
  require(settings.program_limit >= 0 && settings.program_limit <= most_program_points,
          "the program limit is {}; it must be from 0 to {}", settings.program_limit,
          most_program_points);
}

std::optional<Certification> certification_of(const Rows& table, Census census,
                                              const CertificateSettings& settings,
                                              Monitor& monitor) {
  const int k = census.partition.k();
  if (!census.is_plain) census = census_of(table, census.whole_labels, k, {});
  if (k == 0 || std::ranges::count(census.partition.sizes, 0) > 0 || monitor.cancelled()) return {};
  Certification found{.certificate = {.labels = std::move(census.whole_labels)}};
  found.gaussian_distances.resize(k);
  std::vector<Tally> clusters(k);
  const auto members = rows_by_label(found.certificate.labels, k);
  parallel_for(k, [&](Index cluster) {
    Outline outline = outline_of(
        table, members[cluster],
        Eigen::Map<const Vector>(census.partition.centers[cluster].data(), table.width()));
    clusters[cluster] = std::move(outline.tally);
    found.gaussian_distances[cluster] = outline.gaussian_distance;
  });
  try {
    const Certifier certifier(table, found.certificate.labels, settings, monitor);
    Checked finest = certifier.best_claim(clusters, each_alone(clusters));
    certifier.add_loss_proof(finest);
    if (!finest.claim.guarantee.informative) found.overlapping = finest.checker.overlapping();
    found.certificate.claim = std::move(finest.claim);
    found.certificate.coarser = certifier.coarser_claim(std::move(clusters), found.overlapping);
  } catch (const Cancelled&) {
    return {};
  }
  return found;
}

CertifyResult certify(const TableView& points, std::span<const int> labels,
                      const CertifyOptions& options) {
  Monitor monitor(options.control);
  const Rows table(points);
  check_settings(options.certificate);
  const int k = checked_cluster_count(labels, table.count());
  CertifyResult result{.settings = options};
  result.settings.control.on_progress = {};
  const SerialBlas serial;
  with_threads(options.control.threads, [&] {
    Census census = census_of(table, labels, k, {});
    result.partition = census.partition;
    const auto unused = std::ranges::find(result.partition.sizes, 0);
    require(unused == result.partition.sizes.end(),
            "no row has the label {}; labels must run from 0 with none unused",
            unused - result.partition.sizes.begin());
    const auto& centers = result.partition.centers;
    require(
        centers.empty() ||
            !std::ranges::all_of(centers, [](const auto& center) { return std::isnan(center[0]); }),
        "every cell of the clustered rows is missing");
    result.certification = certification_of(table, std::move(census), options.certificate, monitor);
  });
  result.status = monitor.status();
  result.seconds = monitor.seconds();
  return result;
}

}  // namespace planted
