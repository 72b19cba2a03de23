#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/monitor.hpp"
#include "spike/power.hpp"
#include "spike/problem.hpp"
#include "tensor/table.hpp"

namespace planted {

/// The best spike reached so far by climbs under one rule.
class Leader {
 public:
  using Start = std::vector<Factor>;

  Leader(const Table& table, const SpikeProblem& problem, ClimbRule rule)
      : gradient_(gradient_of(table)), problem_(&problem), rule_(rule) {}

  [[nodiscard]] const Spike& spike() const { return spike_; }
  [[nodiscard]] double merit() const { return problem_->merit(spike_.strength); }

  /// Only the very first climb goes ahead when the monitor says stop: there must be an answer.
  void climb_from(Index count, const std::function<Start(Index)>& start);
  void climb_from(const std::vector<Start>& starts);

 private:
  Gradient gradient_;
  const SpikeProblem* problem_;
  ClimbRule rule_;
  Spike spike_;
};

/// A search of a table, run in stages. Each climbs from a beam's best members, from random
/// starts and perhaps from a spectral start, both with flat weights and with free ones.
class BeamStages {
 public:
  BeamStages(const Table& table, const SpikeProblem& problem, std::uint64_t seed, Monitor& monitor);

  /// Given the level of the noise, the beam looks ahead, which finds weaker spikes in such noise.
  void run(double work, bool last, double sigma = 0);
  void skip_spectral_start() { spectral_tried_ = true; }

  [[nodiscard]] const Table& table() const { return *table_; }
  [[nodiscard]] const Leader& flat() const { return flat_; }
  [[nodiscard]] const Leader& free() const { return free_; }

 private:
  const Table* table_;
  const SpikeProblem* problem_;
  Monitor* monitor_;
  std::uint64_t seed_;
  Leader flat_;
  Leader free_;
  std::uint32_t starts_drawn_ = 0;
  bool spectral_tried_ = false;
};

}  // namespace planted
