// Checks a saved certificate of a clustering: its form, and then each figure that it states.
#include <algorithm>

#include "core/parallel.hpp"
#include "core/require.hpp"
#include "verify/cluster_checker.hpp"

namespace planted {
namespace {

constexpr int most_bins = 4096;
constexpr Index most_bins_in_all = Index{1} << 27U;

/// Every number below the count occurs, and no other but -1 where that is allowed.
bool numbers_all(std::span<const int> numbers, Index count, int least) {
  std::vector<bool> seen(count);
  for (const int number : numbers) {
    if (number < least || number >= count) return false;
    if (number >= 0) seen[number] = true;
  }
  return count > 0 && std::ranges::count(seen, true) == count;
}

void check_form(const ClusterClaim& claim, std::span<const int> labels, const Rows& table) {
  const Index clusters = std::ssize(claim.centers);
  require(std::ssize(labels) == table.count(), "it is about {} rows, and the table has {}",
          labels.size(), table.count());
  require(numbers_all(labels, std::ssize(claim.groups), -1) &&
              numbers_all(claim.groups, clusters, 0) && clusters <= most_clusters,
          "its labels and groups do not number its {} clusters", clusters);
  require(claim.slack >= 1 && claim.size_share > 0 && claim.size_share <= 1 &&
              claim.rivals != Rivals::automatic,
          "its rivals do not include the clusters themselves");
  require(std::ssize(claim.lines) == clusters * (clusters - 1) / 2,
          "it lacks a line for each pair of clusters");
  const auto check_width = [&](const std::vector<double>& point) {
    require(std::ssize(point) == table.width(), "it is about {} columns, and the table has {}",
            point.size(), table.width());
  };
  std::ranges::for_each(claim.centers, check_width);
  Index bins = 0;
  for (const PairLine& line : claim.lines) {
    check_width(line.direction);
    bins += line.bins;
    require(line.bins >= 0 && line.bins <= most_bins && bins <= most_bins_in_all,
            "it has too many bins");
  }
  require(claim.overlap_proof.empty() || claim.rivals == Rivals::common,
          "its pseudoexpectation bound is only for common rivals");
  const Index points = table.count() - std::ranges::count(labels, -1);
  require(points <= most_program_points || (claim.overlap_proof.empty() && !claim.loss_proof),
          "it has a semidefinite program on more than {} points", most_program_points);
}

bool nearly_equal(double first, double second) {
  return first == second ||
         std::abs(first - second) <= spread_tolerance / 2 * std::min(first, second);
}

void check_epsilon(std::string_view name, std::optional<double> stated,
                   std::optional<double> proved) {
  require(!stated || proved.value_or(1) <= *stated, "it states {} {}, and the data give {:.3g}",
          name, stated.value_or(1), proved.value_or(1));
}

void check_figures(const Guarantee& stated, const Guarantee& proved) {
  const auto same_spreads = [](const auto& first, const auto& second) {
    return std::ranges::equal(first, second, nearly_equal);
  };
  require(stated.points == proved.points && stated.least_sizes == proved.least_sizes,
          "its sizes do not follow from its labels");
  require(std::ranges::equal(stated.spreads, proved.spreads, same_spreads),
          "its moments are not those of these points");
  check_epsilon("epsilon", stated.epsilon, proved.epsilon);
  check_epsilon("the histograms' epsilon", stated.histogram_epsilon, proved.histogram_epsilon);
  check_epsilon("the pseudoexpectations' epsilon", stated.pseudoexpectation_epsilon,
                proved.pseudoexpectation_epsilon);
  require(proved.one_to_one || !stated.one_to_one, "the one-to-one condition that it states fails");
  require(proved.beyond_chance || !stated.beyond_chance,
          "its clusters are not parted beyond chance, as it states");
  require(stated.rounding_error >= proved.rounding_error / 2, "it understates its rounding error");
  require(!stated.informative || (proved.informative && stated.epsilon <= most_informative_epsilon),
          "it is not informative, as it states");
  if (!stated.loss) return;
  require(proved.loss && nearly_equal(stated.loss->loss, proved.loss->loss) &&
              stated.loss->lower_bound <= proved.loss->lower_bound,
          "the data do not give the bound on the k-means loss that it states");
  check_epsilon("Meila's epsilon", stated.loss->epsilon, proved.loss->epsilon);
}

}  // namespace

Verdict verify(const ClusterCertificate& certificate, const TableView& points,
               const Control& control) {
  Monitor monitor(control);
  const Rows table(points);
  const SerialBlas serial;
  const auto check = [&](const ClusterClaim& claim) {
    check_form(claim, certificate.labels, table);
    check_figures(claim.guarantee,
                  ClaimChecker(table, certificate.labels, claim, monitor).guarantee(claim));
  };
  try {
    with_threads(control.threads, [&] {
      require(std::ranges::equal(certificate.claim.groups,
                                 indices_between(0, std::ssize(certificate.claim.centers))),
              "its first claim is not about the clusters themselves");
      check(certificate.claim);
      if (certificate.coarser) check(*certificate.coarser);
    });
  } catch (const InputError& flaw) {
    return {.reason = flaw.what()};
  } catch (const Cancelled&) {
    return {.reason = "the check was interrupted"};
  }
  return {.accepted = true};
}

}  // namespace planted
