#include "limits/overlaps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "limits/logarithms.hpp"

namespace planted {
namespace {

/// Those in which matching signs outnumber the opposed ones by `lead`, if there are any.
std::optional<OverlapClass> class_with_lead(Index n, Index k, Index t, Index lead) {
  const auto log_count = [&](Index opposed) {
    const Index shared = lead + (2 * opposed);
    return log_choose(k, shared) + log_choose(n - k, t - shared) + log_choose(shared, opposed) +
           (static_cast<double>(t - shared - (lead == 0 ? 1 : 0)) * std::numbers::ln2);
  };
  const Index fewest = std::max<Index>(0, (t - (n - k) - lead + 1) / 2);
  const Index most = (t - lead) / 2;
  if (fewest > most) return {};

  // The counts rise and then fall, and those near the peak make up nearly all of the logarithm.
  constexpr Index near = 8;
  Index peak = fewest;
  for (Index end = most; peak < end;) {
    const Index middle = (peak + end) / 2;
    log_count(middle + 1) > log_count(middle) ? peak = middle + 1 : end = middle;
  }
  double sum = log_of_zero;
  for (Index at = std::max(fewest, peak - near); at <= std::min(most, peak + near); ++at)
    sum = log_add(sum, log_count(at));
  return OverlapClass{.log_count = sum,
                      .cosine = static_cast<double>(lead) / std::sqrt(t) / std::sqrt(k),
                      .shared = lead + (2 * peak)};
}

}  // namespace

std::vector<OverlapClass> overlap_classes(Index n, Index k, Index t, int steps) {
  std::vector<OverlapClass> classes;
  Index last_lead = t + 1;
  for (int step = 0; step <= steps; ++step) {
    const double lost = std::pow(static_cast<double>(step) / steps, 2);
    const Index lead = t - std::llround(static_cast<double>(t) * lost);
    if (lead == last_lead) continue;
    if (auto found = class_with_lead(n, k, t, lead)) {
      found->log_count += std::log(last_lead - lead);
      classes.push_back(*found);
    }
    last_lead = lead;
  }
  return classes;
}

}  // namespace planted
