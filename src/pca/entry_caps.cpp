#include "pca/entry_caps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/rows.hpp"
#include "pca/scan_kernels.hpp"

namespace planted {

EntryCaps::EntryCaps(ReducedMatrix& matrix, Index side, Vector caps, WorkMeter& meter)
    : matrix_(&matrix),
      meter_(&meter),
      others_(side - 1),
      caps_(std::move(caps)),
      totals_(matrix.size()),
      peaks_(indices_between(0, matrix.size())) {
  farthest_.reserve(others_);
  for (Index place = 0; place < others_; ++place) farthest_.push_back({0, place});
}

double EntryCaps::scan(double* entries, const Vector& caps, std::span<Summand> largest) {
  meter_->spend((caps.size() / 2) + (32 * others_));
  return sum_largest({entries, entries + caps.size()}, caps.data(), largest);
}

void EntryCaps::cap_without_rows() {
  meter_->spend(2 * caps_.size());
  Vector sums = matrix_->lift_lengths();
  sums *= scan(sums.data(), caps_, farthest_);
  sums += static_cast<double>(others_) * matrix_->ceilings();
  Vector reach = matrix_->reach();
  reach *= scan(reach.data(), caps_, farthest_);
  caps_ = caps_.cwiseMin(sums.cwiseMin(reach).cwiseQuotient(matrix_->room()));
}

std::span<const Summand> EntryCaps::cap_by_row(Index place) {
  RowTotal& total = totals_[place];
  if (total.first < 0) {
    total.first = std::ssize(summands_);
    summands_.insert(summands_.end(), farthest_.begin(), farthest_.end());
  }
  const auto largest = std::span(summands_).subspan(total.first, others_);
  total.sum = scan(matrix_->row(place), caps_, largest);
  total.least = largest.back().value;
  caps_[place] = std::min(caps_[place], total.sum / matrix_->room()[place]);
  return largest;
}

/// Visits the peaks, then the places in their sums, and so on. No other cap can change a peak's.
void EntryCaps::sweep() {
  constexpr Index batch_size = 64;
  const auto is_capped = [&](Index place) { return caps_[place] < 1; };
  cap_without_rows();
  std::erase_if(peaks_, is_capped);
  meter_->expect(matrix_->row_work() * std::ranges::count_if(peaks_, [&](Index place) {
                   return totals_[place].first < 0;
                 }));
  std::vector<Index> queue = peaks_;
  std::vector<char> queued(caps_.size());
  for (const Index place : queue) queued[place] = 1;
  // In noise the sums lead on to every row, and the far ones change next to nothing.
  const Index most_queued = std::ssize(peaks_) + (4 * others_);
  for (Index done = 0; done < std::ssize(queue);) {
    const Index end = std::min(done + batch_size, std::ssize(queue));
    matrix_->prepare(std::span(queue).subspan(done, end - done));
    for (; done < end; ++done) {
      const auto largest = cap_by_row(queue[done]);
      // A low cap weighs little in the sums above it, so its own summands can wait.
      if (caps_[queue[done]] < (done < std::ssize(peaks_) ? 1 : 0.5)) continue;
      if (std::ssize(queue) >= most_queued) continue;
      for (const auto& [value, place] : largest) {
        if (value > 0 && std::exchange(queued[place], 1) == 0) queue.push_back(place);
      }
    }
  }
  std::erase_if(peaks_, is_capped);
}

double EntryCaps::surplus(Index place) const { return totals_[place].sum - matrix_->room()[place]; }

void EntryCaps::tighten() {
  double before = std::numeric_limits<double>::infinity();
  while (!peaks_.empty()) {
    sweep();
    double total = 0;
    for (const Index place : peaks_) total += surplus(place);
    if (total >= 0.8 * before) break;
    before = total;
  }
  std::ranges::sort(peaks_, {}, [&](Index place) {
    return std::pair(-totals_[place].sum / matrix_->room()[place], place);
  });
}

/// Admits the places that could enter a peak's sum at a loss of no more than `spare`. Returns
/// whether all could.
bool EntryCaps::admit_beside(Index peak, double spare, std::vector<char>& admitted) {
  const double level = std::nextafter(totals_[peak].least - spare, -1.0);
  if (level < 0) return true;
  const Index size = caps_.size();
  meter_->spend(size / 2);
  const double* entries = matrix_->row(peak);
  admitted[peak] = 1;
  mark_above({entries, entries + size}, caps_.data(), level, admitted.data());
  return false;
}

// If the peak's entry is s times the largest of the others, they are at most min(1, s cap), and its
// row bounds s in turn.
double EntryCaps::stretch_without_peak() {
  const Index peak = peaks_.front();
  const auto first = summands_.begin() + totals_[peak].first;
  std::vector<Summand> largest(first, first + others_);
  Vector stretched = caps_.cwiseSign();
  double stretch = 1;
  for (int round = 0; round < 3; ++round) {
    stretch = std::max(1.0, scan(matrix_->row(peak), stretched, largest) / matrix_->room()[peak]);
    stretched = (stretch * caps_).cwiseMin(1);
  }
  return stretch;
}

std::vector<Index> EntryCaps::split_off_peak() {
  const Index chosen = peaks_.front();
  meter_->spend(2 * caps_.size());
  const Vector entries = Vector::Map(matrix_->row(chosen), caps_.size());
  std::vector<char> admitted(caps_.size());
  // One of the peaks is 1, and its sum must survive taking in the chosen one.
  const bool admits_all = std::ranges::any_of(peaks_, [&](Index peak) {
    const double loss = peak == chosen ? 0 : totals_[peak].least - std::abs(entries[peak]);
    const double spare = surplus(peak) - std::max(loss, 0.0);
    return spare >= 0 && admit_beside(peak, spare, admitted);
  });
  peaks_.erase(peaks_.begin());
  caps_[chosen] = 0;
  std::vector<Index> partners;
  for (Index place = 0; place < caps_.size(); ++place) {
    if (caps_[place] > 0 && (admits_all || admitted[place] != 0))
      partners.push_back(matrix_->candidates()[place]);
  }
  return partners;
}

std::vector<Index> EntryCaps::remaining() const {
  std::vector<Index> variables;
  for (Index place = 0; place < caps_.size(); ++place) {
    if (caps_[place] > 0) variables.push_back(matrix_->candidates()[place]);
  }
  return variables;
}

}  // namespace planted
