// A certificate in plain words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "planted/certify.hpp"

namespace planted {
namespace {

constexpr std::size_t most_named_pairs = 4;

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

std::string name_of_cluster(int cluster, std::span<const std::string> names) {
  return names.empty() ? std::to_string(cluster) : names[cluster];
}

std::string among(const Guarantee& guarantee, Index rows) {
  if (guarantee.points == rows) return fmt::format("among all {} points (none trimmed)", rows);
  return fmt::format(
      "among the {} untrimmed points ({} trimmed)", guarantee.points,
      percent(static_cast<double>(rows - guarantee.points) / static_cast<double>(rows)));
}

std::string purity_clause(const ClusterClaim& claim, Index rows, std::string_view unit) {
  const Guarantee& guarantee = claim.guarantee;
  const auto [least, most] = std::ranges::minmax(guarantee.least_sizes);
  const bool common = claim.rivals == Rivals::common;
  const std::string size =
      common || least == most ? fmt::format("of at least {} points", least)
                              : fmt::format("at least {} as large as its main {} ({} to {} points)",
                                            percent(claim.size_share), unit, least, most);
  const std::string share = guarantee.epsilon == 0
                                ? fmt::format("lies wholly in one {}", unit)
                                : fmt::format("has at most {} of its points outside one {}",
                                              percent(guarantee.epsilon), unit);
  return fmt::format(
      "{}, every set {} whose spread along the certificate's separating directions (moments 2 to "
      "8) "
      "is at most {:g} times {} {}'s {}; this does not rule out splitting a {}",
      among(guarantee, rows), size, claim.slack, common ? "the widest" : "its main", unit, share,
      unit);
}

std::string overlap_clause(std::span<const std::array<int, 2>> overlapping,
                           std::span<const std::string> names) {
  if (overlapping.empty()) return "";
  std::vector<std::string> pairs;
  for (const auto& [first, second] :
       overlapping.first(std::min(overlapping.size(), most_named_pairs))) {
    pairs.push_back(
        fmt::format("{} and {}", name_of_cluster(first, names), name_of_cluster(second, names)));
  }
  const std::size_t rest = overlapping.size() - pairs.size();
  return fmt::format(": clusters {} overlap{}", fmt::join(pairs, ", "),
                     rest == 0
                         ? ""
                         : fmt::format(", and so {} {} more pair{}", rest == 1 ? "does" : "do",
                                       rest, rest == 1 ? "" : "s"));
}

std::string group_list(const ClusterClaim& claim, std::span<const std::string> names) {
  std::vector<std::vector<std::string>> members(claim.centers.size());
  for (int cluster = 0; const int group : claim.groups)
    members[group].push_back(name_of_cluster(cluster++, names));
  std::string list;
  for (const auto& group : members)
    list += fmt::format("{}{{{}}}", list.empty() ? "" : " ", fmt::join(group, ", "));
  return list;
}

}  // namespace

std::string statement(const ClusterCertificate& certificate,
                      std::span<const std::array<int, 2>> overlapping,
                      std::span<const std::string> names) {
  const ClusterClaim& claim = certificate.claim;
  const Index rows = std::ssize(certificate.labels);
  if (claim.centers.size() < 2)
    return "Nothing is guaranteed: with one cluster there is nothing to keep apart.";
  if (claim.guarantee.informative)
    return fmt::format("Guaranteed: {}.", purity_clause(claim, rows, "cluster"));
  std::string text =
      fmt::format("Nothing is guaranteed for these clusters against sets with bounded moments{}.",
                  overlapping.empty() && !claim.guarantee.beyond_chance
                      ? ": with so few rows for the columns, random labels could be parted as well"
                      : overlap_clause(overlapping, names));
  if (const auto& loss = claim.guarantee.loss; loss && loss->epsilon) {
    text += fmt::format(
        " Guaranteed against other rivals: {}, every partition into {} clusters with no greater "
        "k-means loss "
        "places at most {} of the points differently.",
        among(claim.guarantee, rows), claim.centers.size(), percent(*loss->epsilon));
  }
  if (certificate.coarser && certificate.coarser->guarantee.informative) {
    text +=
        fmt::format(" Guaranteed for the groups {}: {}.", group_list(*certificate.coarser, names),
                    purity_clause(*certificate.coarser, rows, "group"));
  }
  return text;
}

}  // namespace planted
