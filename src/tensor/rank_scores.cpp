#include "tensor/rank_scores.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/distributions.hpp"
#include "core/parallel.hpp"
#include "tensor/strips.hpp"

namespace planted {
namespace {

// A float's exponent and first five bits of mantissa number its bin.
constexpr unsigned dropped_bits = 18;
constexpr int half_the_bins = Histogram::bins / 2;
constexpr int least_key = std::bit_cast<std::uint32_t>(0x1p-12F) >> dropped_bits;

/// The standard normal's quantile, for a share strictly between 0 and 1.
double normal_quantile(double share) {
  return share < 0.5 ? -normal_deviate(std::log(share)) : normal_deviate(std::log1p(-share));
}

}  // namespace

int Histogram::bin_of(float value) {
  const auto key = static_cast<int>(std::bit_cast<std::uint32_t>(std::abs(value)) >> dropped_bits);
  const int level = std::clamp(key - least_key, 0, half_the_bins - 1);
  return half_the_bins + (level ^ -static_cast<int>(value < 0));
}

double Histogram::middle_of(int bin) {
  const int level = bin < half_the_bins ? half_the_bins - 1 - bin : bin - half_the_bins;
  const auto bits = static_cast<std::uint32_t>((2 * (level + least_key)) + 1) << (dropped_bits - 1);
  return (bin < half_the_bins ? -1.0 : 1.0) * std::bit_cast<float>(bits);
}

void Histogram::add(const Histogram& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
}

double Histogram::total() const {
  return static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
}

double Histogram::median_magnitude() const {
  double left = total() / 2;
  int bin = half_the_bins;
  for (; bin < bins - 1; ++bin) {
    left -= (*this)[bin] + (*this)[bins - 1 - bin];
    if (left <= 0) break;
  }
  return middle_of(bin);
}

Histogram histogram_of(const Residual& residual, const Standard& standard, Monitor& monitor) {
  std::vector<Histogram> parts(thread_count());
  for_each_strip(residual, monitor, [&](const Strip& strip) {
    std::array<float, Tiling::width> values;
    standard.apply(strip.first, residual.geometry().contiguous_mode(), strip.entries,
                   values.data());
    Histogram& mine = parts[thread_slot()];
    for (const float value : std::span(values).first(strip.size())) {
      if (!std::isnan(value)) mine.add(value);
    }
  });
  for (std::size_t part = 1; part < parts.size(); ++part) parts[0].add(parts[part]);
  return parts[0];
}

RankScores::RankScores(const Histogram& rest, const Histogram& block) : scores_(Histogram::bins) {
  const double total = std::max(1.0, rest.total() + block.total());
  double counted = 0;
  double density = 0;
  for (int bin = 0; bin < Histogram::bins; ++bin) {
    const double count = rest[bin] + block[bin];
    counted += count;
    if (count == 0) continue;
    const double next = counted < total ? normal_density(normal_quantile(counted / total)) : 0;
    scores_[bin] = (density - next) * total / count;
    density = next;
  }
}

void RankScores::extend_tails(const Histogram& rest, const Histogram& block, double copies,
                              double least) {
  double beyond = 0;
  for (int bin = 0; bin < half_the_bins && rest[bin] == 0; ++bin) beyond += block[bin];
  for (int bin = Histogram::bins - 1; bin >= half_the_bins && rest[bin] == 0; --bin)
    beyond += block[bin];
  if (beyond < least) return;
  for (const int side : {1, -1}) extend_tail(rest, block, copies, side);
}

// If m values exceed u under a power law, and their logarithms over ln u sum to s, then one more
// value that exceeds u also exceeds x with chance (1 + ln(x / u) / s)^-m, whatever the exponent.
// Lighter tails only make this cautious.
void RankScores::extend_tail(const Histogram& rest, const Histogram& block, double copies,
                             int side) {
  const double draws = rest.total() / copies;
  const double wanted = std::clamp(draws / 16, std::min(8.0, draws / 4), 128.0);
  const auto bin_at = [&](int level) { return half_the_bins + (side > 0 ? level : -1 - level); };
  const auto log_at = [&](int level) {
    return std::log(Histogram::middle_of(half_the_bins + level));
  };
  int top = half_the_bins - 1;
  while (top > 0 && rest[bin_at(top)] == 0) --top;
  double exceeding = 0;
  double logs = 0;
  int level = top;
  for (; level > 0 && exceeding < wanted; --level) {
    const double count = std::min(rest[bin_at(level)] / copies, wanted - exceeding);
    exceeding += count;
    logs += count * log_at(level);
  }
  if (level == 0 || exceeding < 2) return;

  // Ties would make the tail look lighter than a Gaussian's.
  const double log_share = std::log(exceeding / draws);
  const double sum = std::max(logs - (exceeding * log_at(level)),
                              exceeding / (1 + std::pow(normal_deviate(log_share), 2)));
  for (int beyond = top + 1; beyond < half_the_bins; ++beyond) {
    if (block[bin_at(beyond)] == 0) continue;
    const double log_chance =
        log_share - (exceeding * std::log1p((log_at(beyond) - log_at(level)) / sum));
    double& score = scores_[bin_at(beyond)];
    score = side * std::max(side * score, normal_deviate(log_chance));
  }
}

}  // namespace planted
