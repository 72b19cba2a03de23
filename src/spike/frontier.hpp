#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "planted/tensor.hpp"

// Choosing the beam's next members from the extensions of its present ones.
namespace planted {

/// A member of the beam: its parent with one more pick.
struct Member {
  Index parent;
  Index index;
  /// The form, times the direction being maximised, plus the latest outlook in each factor.
  float score;
  float outlook;  ///< The parent's in this pick's factor, without this pick.
  std::int32_t sign;
};

struct Candidate {
  Member member;
  std::uint64_t key;  ///< Equal for vectors that differ only in signs that change nothing.
};

/// The best candidates offered, in the order offered, in bounded memory.
class Shortlist {
 public:
  Shortlist(Index capacity, float threshold) : capacity_(capacity), threshold_(threshold) {}

  /// No lower value is wanted. It rises as the list overflows.
  [[nodiscard]] float threshold() const { return threshold_; }

  void offer(const Candidate& candidate) {
    if (candidate.member.score < threshold_) return;
    candidates_.push_back(candidate);
    if (std::ssize(candidates_) == 2 * capacity_) trim();
  }

  [[nodiscard]] std::span<const Candidate> candidates() const { return candidates_; }

 private:
  void trim();

  Index capacity_;
  float threshold_;
  std::vector<Candidate> candidates_;
};

inline constexpr float lowest_value = std::numeric_limits<float>::lowest();

/// The value that `count` of the candidates reach; lowest_value if there are no more than that.
float value_reached_by(std::span<const Shortlist> lists, Index count);

struct Selection {
  std::vector<Member> members;  ///< In the order offered.
  double copies = 1;            ///< Candidates per distinct vector.
};

/// The `width` best distinct candidates.
Selection select_members(std::span<const Shortlist> lists, Index width);

}  // namespace planted
