#include "detect/normal_cube.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/counting.hpp"
#include "core/distributions.hpp"
#include "core/parallel.hpp"
#include "tensor/fibres.hpp"
#include "tensor/multisets.hpp"
#include "tensor/noise_level.hpp"
#include "tensor/noise_model.hpp"

namespace planted {
namespace {

double score_of_share(double share) {
  constexpr double least_share = 1e-15;
  return -normal_deviate(std::log(std::clamp(share, least_share, 1 - least_share)));
}

}  // namespace

std::variant<NormalCube, std::string> NormalCube::of(const TensorView& cube,
                                                     std::optional<double> sigma,
                                                     Monitor& monitor) {
  const Residual array(cube);
  const Symmetry symmetry = find_symmetry(array, monitor);
  if (!symmetry.full && symmetry.copies > 1) return "some modes mirror each other, but not all";
  if (sigma) {
    return NormalCube(array, {.order = array.order(), .unit = *sigma, .mirrored = symmetry.full},
                      true);
  }

  const NoiseModel noise = NoiseJudge(array, {}, monitor)(array);
  // Rescaling skewed or tied noise would shift the ranks of the diagonal against the rest.
  if ((symmetry.full || noise.standard.whitens()) && (noise.tied || !noise.gaussian_bulk)) {
    return symmetry.full ? "the array is symmetric, and its noise is not Gaussian"
                         : "the slices differ in scale, and their noise is not Gaussian";
  }
  // With so many entries, an offset too small to be noticed hardly moves a trace.
  const double many = 5e5 * static_cast<double>(factorial(array.order())) * symmetry.copies;
  const bool as_gaussian = noise.plain() && noise.count >= many;
  Standard standard = noise.for_ranks();
  if (as_gaussian) standard.unit *= std::sqrt(noise.mean_square);
  NormalCube judged(array, standard, false);
  if (!as_gaussian) judged.rank(noise.outliers, monitor);
  if (judged.has_fixed_diagonal()) return "the diagonal is constant";
  return judged;
}

NormalCube::NormalCube(Residual array, Standard standard, bool declared)
    : array_(std::move(array)), standard_(std::move(standard)), declared_(declared) {
  constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;
  for (const double entry : array_.at(sample_cells(array_.geometry().shape(), 1024))) {
    fingerprint_ =
        (fingerprint_ * multiplier) + std::bit_cast<std::uint32_t>(static_cast<float>(entry));
  }
}

RandomKey NormalCube::key(std::uint64_t seed, Index task) const {
  return {.seed = seed ^ fingerprint_,
          .purpose = Purpose::shuffle,
          .task = static_cast<std::uint32_t>(task)};
}

// Counting a symmetric array's cells would give those with repeated indices too extreme a rank.
Histogram NormalCube::histogram_of_draws(Monitor& monitor) const {
  if (!standard_.mirrored) return histogram_of(array_, standard_, monitor);
  const Multisets multisets(side(), order());
  std::vector<Histogram> parts(thread_count());
  parallel_ranges(multisets.count(order()), 16384, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    Histogram& mine = parts[thread_slot()];
    Cell cell = multisets.unrank(order(), begin);
    for (Index number = begin; number < end; ++number) {
      if (const float value = standard_value(cell); !std::isnan(value)) mine.add(value);
      Multisets::advance(std::span(cell).first(order()));
    }
  });
  Histogram all;
  for (const Histogram& part : parts) all.add(part);
  return all;
}

void NormalCube::rank(bool outliers, Monitor& monitor) {
  const Histogram histogram = histogram_of_draws(monitor);
  const double total = std::max(1.0, histogram.total());
  edges_.assign(Histogram::bins + 1, {0, score_of_share(0)});
  for (int bin = 0; bin < Histogram::bins; ++bin) {
    const double share = edges_[bin].share + (histogram[bin] / total);
    edges_[bin + 1] = histogram[bin] == 0 ? edges_[bin] : Edge{share, score_of_share(share)};
  }
  const auto distance = [&](int bin) {
    return histogram[bin] == 0 ? 0 : std::abs(Histogram::middle_of(bin));
  };
  const int furthest = std::ranges::max(every_index(Histogram::bins), {}, distance);
  if (outliers && histogram[furthest] == 1) stray_bin_ = furthest;
}

// With the histogram's own rounding, or a tied value could fall beside its bin.
float NormalCube::standard_value(const Cell& cell) const {
  std::array<float, 1 + vector_padding> value;
  std::vector<double> unused;
  standard_.apply(cell, array_.geometry().contiguous_mode(), array_.read_in_row(cell, 1, unused),
                  value.data());
  return value[0];
}

bool NormalCube::has_fixed_diagonal() const {
  constexpr double least_chance = 1e-3;
  const auto as_first = [&](Index index) {
    Cell cell{};
    std::fill_n(cell.begin(), order(), index);
    return array_.original(cell) == array_.original({});
  };
  if (!std::ranges::all_of(every_index(side()), as_first)) return false;
  const float value = standard_value({});
  if (std::isnan(value) || edges_.empty()) return true;
  const int bin = Histogram::bin_of(value);
  return std::pow(edges_[bin + 1].share - edges_[bin].share, side()) < least_chance;
}

Significance NormalCube::significance(double log_p_value) const {
  return {.log_p_value = std::min(0.0, log_p_value),
          .null = edges_.empty() ? Null::gaussian : Null::ranks,
          .proved = declared_};
}

double NormalCube::score(const Cell& cell, RandomStream& ties) const {
  if (edges_.empty()) {
    // Far beyond what noise reaches, and small enough to be raised to any degree.
    constexpr double furthest = 1e4;
    const double entry = array_.original(cell);
    if (std::isinf(entry)) array_.reject_infinite_entry(array_.geometry().offset(cell));
    return std::clamp(standard_.at(cell, entry), -furthest, furthest);
  }
  const float value = standard_value(cell);
  if (std::isnan(value)) return value;
  constexpr double narrow = 0.1;  // The normal density hardly changes across such a bin.
  const int bin = Histogram::bin_of(value);
  if (bin == stray_bin_) return std::numeric_limits<double>::quiet_NaN();
  const auto [low, high] = std::pair(edges_[bin], edges_[bin + 1]);
  const double place = ties.uniform();
  if (high.score - low.score < narrow) return low.score + (place * (high.score - low.score));
  return score_of_share(low.share + (place * (high.share - low.share)));
}

OrbitSum NormalCube::orbit(Cell indices, RandomStream& ties) const {
  const auto multiset = std::span(indices).first(order());
  OrbitSum total;
  const auto add = [&](double copies) {
    const double value = score(indices, ties);
    if (!std::isnan(value)) total = {total.sum + (std::sqrt(copies) * value), total.cells + copies};
  };
  if (standard_.mirrored) {
    add(static_cast<double>(orderings(multiset)));
  } else {
    for_each_order(multiset, [&] { add(1); });
  }
  return total;
}

}  // namespace planted
