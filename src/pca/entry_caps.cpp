#include "pca/entry_caps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/rows.hpp"
#include "pca/scan_kernels.hpp"

namespace planted {

EntryCaps::EntryCaps(ReducedMatrix& matrix, Index side, WorkMeter& meter)
    : matrix_(&matrix),
      meter_(&meter),
      others_(side - 1),
      caps_(Vector::Ones(matrix.size())),
      totals_(matrix.size()),
      peaks_(indices_between(0, matrix.size())) {
  farthest_.reserve(others_);
  for (Index place = 0; place < others_; ++place) farthest_.push_back({0, place});
}

/// Starts from any distinct places. Those of the last scan leave little to replace.
double EntryCaps::keep_largest(double* entries, std::span<Summand> largest) {
  const Index size = caps_.size();
  meter_->spend((size / 4) + (16 * others_));
  set_aside_.clear();
  for (auto& [value, place] : largest) {
    value = std::abs(entries[place]) * caps_[place];
    set_aside_.push_back({std::exchange(entries[place], 0), place});
  }
  std::ranges::sort(largest, std::greater(), &Summand::value);
  const auto next = [&](Index from) {
    return next_above(entries, caps_.data(), largest.back().value, from, size);
  };
  for (Index place = next(0); place < size; place = next(place + 1)) {
    const double value = std::abs(entries[place]) * caps_[place];
    Index at = others_ - 1;
    for (; at > 0 && largest[at - 1].value < value; --at) largest[at] = largest[at - 1];
    largest[at] = {value, place};
  }
  for (const auto& [entry, place] : set_aside_) entries[place] = entry;
  double sum = 0;
  for (const Summand& summand : largest) sum += summand.value;
  return sum;
}

void EntryCaps::cap_by_reach() {
  meter_->spend(caps_.size());
  Vector reach = matrix_->reach();
  const double sum = keep_largest(reach.data(), farthest_);
  caps_ = caps_.cwiseMin(sum * reach.cwiseQuotient(matrix_->room()));
}

std::span<const EntryCaps::Summand> EntryCaps::cap_by_row(Index place) {
  RowTotal& total = totals_[place];
  if (total.first < 0) {
    total.first = std::ssize(summands_);
    summands_.insert(summands_.end(), farthest_.begin(), farthest_.end());
  }
  const auto largest = std::span(summands_).subspan(total.first, others_);
  total.sum = keep_largest(matrix_->row(place), largest);
  total.least = largest.back().value;
  caps_[place] = std::min(caps_[place], total.sum / matrix_->room()[place]);
  return largest;
}

/// Visits the peaks, then the places in their sums, and so on. No other cap can change a peak's.
void EntryCaps::sweep() {
  constexpr Index batch_size = 64;
  const auto is_capped = [&](Index place) { return caps_[place] < 1; };
  cap_by_reach();
  std::erase_if(peaks_, is_capped);
  std::vector<Index> queue = peaks_;
  std::vector<char> queued(caps_.size());
  for (const Index place : queue) queued[place] = 1;
  for (Index done = 0; done < std::ssize(queue);) {
    const Index end = std::min(done + batch_size, std::ssize(queue));
    matrix_->prepare(std::span(queue).subspan(done, end - done));
    for (; done < end; ++done) {
      const auto largest = cap_by_row(queue[done]);
      if (done < std::ssize(peaks_) && is_capped(queue[done])) continue;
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
    if (!(total < 0.8 * before)) break;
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
  for (Index place = 0; (place = next_above(entries, caps_.data(), level, place, size)) < size;)
    admitted[place++] = 1;
  return false;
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
