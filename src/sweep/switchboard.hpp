#pragma once

#include <functional>
#include <thread>

#include "io/json.hpp"
#include "planted/team.hpp"

// The questions that a team's helpers put to its leader.
namespace planted {

[[nodiscard]] inline int team_size(const Team* team) { return team == nullptr ? 1 : team->size(); }
[[nodiscard]] inline bool helps(const Team* team) { return team != nullptr && team->rank() > 0; }

/// The leader's end. It answers on a thread of its own, so that the leader can work too, and lasts
/// until every helper has hung up.
class Switchboard {
 public:
  /// The team may be null. What the reply throws is thrown to the helper.
  Switchboard(Team* team, std::function<Json(const Json&)> reply);

 private:
  std::jthread answering_;
};

/// A helper's end.
class Hotline {
 public:
  explicit Hotline(Team& team) : team_(&team) {}
  Hotline(const Hotline&) = delete;
  Hotline(Hotline&&) = delete;
  Hotline& operator=(const Hotline&) = delete;
  Hotline& operator=(Hotline&&) = delete;
  ~Hotline() { team_->ask({}); }

  /// Throws InputError.
  [[nodiscard]] Json ask(const Json& question) const;

 private:
  Team* team_;
};

}  // namespace planted
