#include "spike/frontier.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "core/counting.hpp"
#include "core/parallel.hpp"

namespace planted {
namespace {

/// Admits the `count` highest of some values when they are shown to it again, earliest ties first.
class TopQuota {
 public:
  TopQuota(std::vector<float> values, Index count) : ties_left_(count) {
    if (std::ssize(values) <= count) return;
    const auto last = values.begin() + count - 1;
    std::ranges::nth_element(values, last, std::greater());
    value_ = *last;
    ties_left_ = std::count(values.begin(), last + 1, value_);
  }

  [[nodiscard]] float value() const { return value_; }
  bool admits(float value) { return value > value_ || (value == value_ && ties_left_-- > 0); }

 private:
  float value_ = lowest_value;
  Index ties_left_;
};

struct Entry {
  std::uint64_t key;
  float value;
  std::uint32_t place;  ///< Among all the candidates, from 1.
};

/// Keeps the best entry of each key, and the earliest of those.
void keep_distinct(std::vector<Entry>& entries) {
  std::vector<std::uint32_t> slots(std::bit_ceil(4 * entries.size()));  // From 1; 0 is empty.
  const std::size_t mask = slots.size() - 1;
  std::uint32_t kept = 0;
  for (const Entry entry : entries) {
    std::size_t at = entry.key & mask;
    while (slots[at] != 0 && entries[slots[at] - 1].key != entry.key) at = (at + 1) & mask;
    if (slots[at] == 0) {
      entries[kept] = entry;
      slots[at] = ++kept;
    } else if (entry.value > entries[slots[at] - 1].value) {
      entries[slots[at] - 1] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

void Shortlist::trim() {
  std::vector<float> values(candidates_.size());
  std::ranges::transform(candidates_, values.begin(),
                         [](const Candidate& entry) { return entry.member.score; });
  TopQuota quota(std::move(values), capacity_);
  std::erase_if(candidates_,
                [&](const Candidate& entry) { return !quota.admits(entry.member.score); });
  threshold_ = std::nextafter(quota.value(), std::numeric_limits<float>::max());
}

float value_reached_by(std::span<const Shortlist> lists, Index count) {
  std::vector<float> values;
  for (const Shortlist& list : lists) {
    for (const Candidate& candidate : list.candidates()) values.push_back(candidate.member.score);
  }
  return TopQuota(std::move(values), count).value();
}

Selection select_members(std::span<const Shortlist> lists, Index width) {
  Index total = 0;
  for (const Shortlist& list : lists) total += std::ssize(list.candidates());

  // Sharding by key lets each thread find duplicates in a table that fits its cache.
  constexpr Index shard_size = 4096;
  std::vector<std::vector<Entry>> shards(std::bit_ceil<std::size_t>(divide_up(total, shard_size)));
  for (auto& shard : shards) shard.reserve((total / shards.size() * 9 / 8) + 16);
  std::uint32_t place = 0;
  for (const Shortlist& list : lists) {
    for (const Candidate& candidate : list.candidates()) {
      shards[(candidate.key >> 40U) & (shards.size() - 1)].push_back(
          {candidate.key, candidate.member.score, ++place});
    }
  }
  parallel_for(std::ssize(shards), [&](Index shard) { keep_distinct(shards[shard]); });

  std::vector<float> values;
  std::vector<std::uint8_t> distinct(total + 1);
  for (const auto& shard : shards) {
    for (const Entry& entry : shard) {
      values.push_back(entry.value);
      distinct[entry.place] = 1;
    }
  }
  Selection selection;
  if (total == 0) return selection;
  selection.copies = static_cast<double>(total) / static_cast<double>(values.size());
  selection.members.reserve(std::min(width, std::ssize(values)));
  TopQuota quota(std::move(values), width);
  place = 0;
  for (const Shortlist& list : lists) {
    for (const Candidate& candidate : list.candidates()) {
      if (distinct[++place] != 0 && quota.admits(candidate.member.score)) {
        selection.members.push_back(candidate.member);
      }
    }
  }
  return selection;
}

}  // namespace planted
