#include "verify/mixing.hpp"

#include <algorithm>
#include <utility>

namespace planted {
namespace {

// Every sum here has positive terms, and at most a few thousand. This covers their rounding.
constexpr double margin = 1e-9;

ByOrder inverse_roots(const ByOrder& values) {
  return {1 / values[0], 1 / std::cbrt(values[1]), std::pow(values[2], -1.0 / 5),
          std::pow(values[3], -1.0 / 7)};
}

ByOrder cost_at(Index distance) {
  const auto square = static_cast<double>(distance * distance);
  const double fourth = square * square;
  return {square, fourth, fourth * square, fourth * fourth};
}

/// Calls take(count, distance) for the points from the nearest to the bins first..last outwards,
/// until it returns false. Points in neighbouring bins may be at no distance at all.
template <class Take>
void from_nearest(const std::vector<int>& counts, Index first, Index last, const Take& take) {
  const Index size = std::ssize(counts);
  int within = 0;
  for (Index bin = first; bin <= last; ++bin) within += counts[bin];
  if (!take(within, 0)) return;
  for (Index step = 1; step <= first || last + step < size; ++step) {
    const int count =
        (step <= first ? counts[first - step] : 0) + (last + step < size ? counts[last + step] : 0);
    if (count > 0 && !take(count, step - 1)) return;
  }
}

/// The least p with p + the sum of min(share, p) at least 1.
double least_main_share(Vector shares) {
  std::ranges::sort(shares);
  double rest = 0;
  double least = 1 / static_cast<double>(shares.size() + 1);
  for (Index taken = 0; taken < shares.size(); ++taken) {
    rest += shares[taken];
    least = std::max(least, (1 - rest) / static_cast<double>(shares.size() - taken));
  }
  return least - 1e-12;
}

}  // namespace

PairMixing::PairMixing(const Profile& main, const Profile& other, const Gap& gap,
                       const ByOrder& spread, const std::array<double, 3>& sizes, bool ascends)
    : main_(main.counts), other_(other.counts), size_(sizes[2]), ascends_(ascends) {
  // On the computed positions, a rival's spread about its exact mean is at most this.
  const double error = main.error + other.error + gap.error;
  const ByOrder allowed = spread + error;
  const ByOrder own = roots_of(((sizes[0] * main.moments) + (sizes[1] * other.moments)) / size_);
  const bool is_sound = gap.length > 1e-30 && gap.length < 1e30 && (allowed + own < 1e30).all();
  const auto bins = static_cast<double>(main_.size());
  spread_ = allowed * (bins / (2 * gap.length));
  error_ = error * (bins / (2 * gap.length));
  budget_ = size_ * (1 + margin) * powers_of(spread_).max(1e-200);
  clearance_ = inverse_roots(powers_of((allowed + own) / gap.length).max(1e-200) * (1 + margin));
  if (is_sound) return;
  budget_.setConstant(INFINITY);
  clearance_.setZero();
}

PairMixing PairMixing::with_only(Index order) const {
  PairMixing wider = *this;
  for (Index other = 0; other < spread_.size(); ++other) {
    if (other == order) continue;
    wider.spread_[other] = 1e30;
    wider.budget_[other] = 1e240;
    wider.clearance_[other] = 0;
  }
  return wider;
}

/// If the rival's mean is in those bins, it pays at least for the nearest points of its main
/// cluster, and can afford at most the nearest of the other with what is left.
double PairMixing::share_about(Index first, Index last, double main_share) const {
  ByOrder left = budget_;
  double needed = main_share * size_ * (1 - margin);
  from_nearest(main_, first, last, [&](int count, Index distance) {
    left -= std::min<double>(count, needed) * cost_at(distance);
    return (needed -= count) > 0;
  });
  if ((left < 0).any()) return 0;
  double taken = 0;
  from_nearest(other_, first, last, [&](int count, Index distance) {
    const ByOrder cost = cost_at(distance);
    const bool affords_all = (count * cost <= left).all();
    taken += affords_all ? count : (left / cost).minCoeff();
    left -= count * cost;
    return affords_all;
  });
  return taken / size_ * (1 + margin);
}

// The rival's points in the main cluster have a mean no further on than that of the cluster's
// foremost ones. By Hoelder's inequality the rest, a share 1 - p, move it on by at most
// spread (1 - p)^(1 - 1 / order) / p.
std::pair<Index, Index> PairMixing::mean_bins(const Need& need) const {
  const Index last = std::ssize(main_) - 1;
  const auto count_at = [&](Index step) { return main_[ascends_ ? step : last - step]; };
  if (count_at(last) > 0) return {0, last};
  const double held = need.main_share * size_ * (1 - margin);
  double needed = held;
  double sum = 0;
  for (Index step = last; step >= 0 && needed > 0; --step) {
    sum += std::min<double>(count_at(step), needed) * static_cast<double>(step + 1);
    needed -= count_at(step);
  }
  const double pull = (spread_ * need.rest_powers).minCoeff() / need.main_share;
  const auto reach =
      static_cast<Index>(std::min<double>(((sum / held) + pull + error_) * (1 + margin), last));
  return ascends_ ? std::pair<Index, Index>(0, reach) : std::pair(last - reach, last);
}

/// Branch and bound over the place of the rival's mean. `share` is the bound for these bins.
void PairMixing::explore(Index first, Index last, double share, const Need& need, double& attained,
                         double& bound) const {
  if (first == last) attained = std::max(attained, share);
  if (share <= std::max(attained * (1 + need.tolerance), need.negligible) ||
      attained >= need.useless) {
    bound = std::max(bound, share);
    return;
  }
  const Index middle = (first + last) / 2;
  const double low = share_about(first, middle, need.main_share);
  const double high = share_about(middle + 1, last, need.main_share);
  if (low >= high) explore(first, middle, low, need, attained, bound);
  explore(middle + 1, last, high, need, attained, bound);
  if (low < high) explore(first, middle, low, need, attained, bound);
}

double PairMixing::most_share(const Need& need) const {
  const ByOrder room = (clearance_ - need.share_roots).max(1);
  const double closed = (1 + margin) * (room / powers_of(room).min(1e250)).minCoeff();
  if (closed <= need.negligible || main_.empty() || !budget_.allFinite()) return closed;
  double attained = 0;
  double bound = 0;
  const auto [first, last] = mean_bins(need);
  explore(first, last, share_about(first, last, need.main_share), need, attained, bound);
  return std::min(closed, bound);
}

// The main cluster holds at least 1 / k of a rival. That bounds the other shares, which raises the
// main one, and so on: roughly while that gains much, and then closely.
Purity purity_of(const std::vector<PairMixing>& pairs, Index size) {
  constexpr int most_rounds = 60;
  constexpr double rough = 0.3;
  constexpr double close = 0.004;
  const auto others = static_cast<double>(pairs.size());
  Purity purity{1, Vector::Constant(std::ssize(pairs), 0.5)};
  double share = least_main_share(purity.shares);
  double tolerance = rough;
  for (int round = 0; round < most_rounds && purity.shares.sum() > 0; ++round) {
    // A rival has at most size / share points, so below this it holds less than one.
    const double none = share / static_cast<double>(size) * (1 - margin);
    const PairMixing::Need need{share,
                                inverse_roots(ByOrder::Constant(share)),
                                Eigen::pow(1 - share, 1 - (1 / ByOrder(2, 4, 6, 8))),
                                std::max(none, tolerance * (1 - share) / others / 4),
                                std::min(0.5, 1 - share),
                                tolerance};
    for (Index other = 0; other < purity.shares.size(); ++other) {
      if (purity.shares[other] == 0) continue;
      const double most = pairs[other].most_share(need);
      purity.shares[other] = most <= none ? 0 : std::min({most, purity.shares[other], 1 - share});
    }
    const double before = std::exchange(share, least_main_share(purity.shares));
    if (share - before > std::max(tolerance, 0.02) * std::min(before, 1 - before)) continue;
    const bool is_vacuous =
        least_main_share(purity.shares / (1 + tolerance)) < std::min(1.1 * share, 0.7);
    if (tolerance == close || is_vacuous) break;
    tolerance = tolerance == rough && share < 0.75 ? 0.05 : close;
  }
  purity.epsilon = std::min(1 - share, purity.shares.sum()) * (1 + margin);
  return purity;
}

}  // namespace planted
