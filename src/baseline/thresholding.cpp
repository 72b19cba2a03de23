// The methods that look at entries one at a time.
#include <algorithm>
#include <cmath>
#include <limits>

#include "baseline/methods.hpp"
#include "core/parallel.hpp"
#include "core/require_memory.hpp"
#include "spike/largest_entries.hpp"

namespace planted {
namespace {

struct MarkedEntry {
  double magnitude;
  Index number;  ///< In C order, so that the layout breaks no tie.
};

constexpr auto by_rank = [](const MarkedEntry& first, const MarkedEntry& second) {
  return first.magnitude > second.magnitude ||
         (first.magnitude == second.magnitude && first.number < second.number);
};

/// Keeps the entries of largest magnitude among those it is shown, but no zero.
class alignas(64) LargestEntries {
 public:
  LargestEntries(const Geometry& stored, Index count)
      : stored_(&stored), logical_(stored.shape(), Layout::c), count_(count) {}

  template <class Entry>
  void scan(const Entry* data, Index begin, Index end) {
    // Once the floor has risen, few pieces of this size hold an entry that reaches it.
    constexpr Index piece = 64;
    for (Index from = begin; from < end; from += piece) {
      const Index to = std::min(end, from + piece);
      if (largest_magnitude(std::span(data + from, data + to)) < floor_) continue;
      for (Index offset = from; offset < to; ++offset) {
        if (std::abs(data[offset]) >= floor_) add({std::abs(data[offset]), number_of(offset)});
      }
    }
  }

  void take(const LargestEntries& other) {
    for (const MarkedEntry& entry : other.kept_) add(entry);
  }

  /// Largest first.
  [[nodiscard]] const std::vector<MarkedEntry>& finish() {
    if (std::ssize(kept_) > count_) prune();
    std::ranges::sort(kept_, by_rank);
    return kept_;
  }

 private:
  [[nodiscard]] Index number_of(Index offset) const {
    return stored_->contiguous_mode() == 0 ? logical_.offset(stored_->cell(offset)) : offset;
  }

  void add(const MarkedEntry& entry) {
    kept_.push_back(entry);
    if (std::ssize(kept_) == 2 * count_) prune();
  }

  void prune() {
    std::ranges::nth_element(kept_, kept_.begin() + count_ - 1, by_rank);
    kept_.resize(count_);
    floor_ = kept_.back().magnitude;
  }

  const Geometry* stored_;
  Geometry logical_;
  Index count_;
  double floor_ = std::numeric_limits<double>::denorm_min();
  std::vector<MarkedEntry> kept_;
};

std::vector<MarkedEntry> mark_largest(const PlainArray& array, double count, Monitor& monitor) {
  const Geometry& geometry = array.residual.geometry();
  const auto cells = static_cast<double>(geometry.cells());
  const double bytes = 2 * sizeof(MarkedEntry) * std::min(cells, 2 * count * thread_count());
  require_memory(bytes, fmt::format("marking {:.3g} entries needs", count));
  // The order of the entries is total, so how the threads share them changes nothing.
  std::vector<LargestEntries> parts(thread_count(), {geometry, static_cast<Index>(count)});
  parallel_ranges(geometry.cells(), 1 << 17, [&](Index begin, Index end) {
    monitor.throw_if_cancelled();
    std::visit([&](const auto* data) { parts[thread_slot()].scan(data, begin, end); },
               array.tensor.view.data);
  });
  for (const LargestEntries& part : std::span(parts).subspan(1)) parts[0].take(part);
  return parts[0].finish();
}

}  // namespace

Proposal by_diagonal_thresholding(const BaselineTask& task) {
  const SpikeProblem& problem = task.problem;
  std::vector<double> merits(problem.sizes[0]);
  for (Index index = 0; index < problem.sizes[0]; ++index) {
    Cell cell{};
    std::fill_n(cell.begin(), problem.order, index);
    merits[index] = problem.merit(task.array.residual.original(cell));
  }
  return with_spectral_weights(task, {best_entries(merits, problem.k[0], true)});
}

Proposal by_entrywise_thresholding(const BaselineTask& task) {
  const SpikeProblem& problem = task.problem;
  const auto marked = mark_largest(task.array, problem.volume(problem.k), task.monitor);
  // An index scores its number of marks, and a fraction that is larger the earlier its first came.
  std::vector<std::vector<double>> scores;
  scores.reserve(problem.sizes.size());
  for (const Index size : problem.sizes) scores.emplace_back(size);
  const Geometry logical(task.array.tensor.view.shape, Layout::c);
  for (double rank = 2; const MarkedEntry& entry : marked) {
    const Cell cell = logical.cell(entry.number);
    for (int mode = 0; mode < problem.order; ++mode) {
      double& score = scores[mode % problem.factors()][cell[mode]];
      score += score == 0 ? 1 + (1 / rank) : 1;
    }
    ++rank;
  }
  std::vector<Factor> supports(problem.factors());
  std::ranges::transform(scores, problem.k, supports.begin(),
                         [](const auto& votes, Index k) { return largest_entries(votes, k); });
  return with_spectral_weights(task, std::move(supports));
}

}  // namespace planted
