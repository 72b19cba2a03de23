#include "limits/maxima.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/distributions.hpp"
#include "limits/logarithms.hpp"

namespace planted {
namespace {

constexpr double log_negligible = -18;

/// Integrates over the winning score. A crowd's maximum is far narrower than one score's law, so
/// intervals are halved until each holds little of the chance.
class Contest {
 public:
  Contest(std::span<const ScoreGroup> groups, bool magnitudes)
      : groups_(groups), magnitudes_(magnitudes), chances_(groups.size()) {}

  std::vector<double> run() {
    double low = magnitudes_ ? 0 : std::numeric_limits<double>::lowest();
    double high = low;
    for (const ScoreGroup& group : groups_) {
      low = std::max(low, group.mean + group.range.low);
      high = std::max(high, group.mean + group.range.high);
    }
    for (std::size_t number = 0; number < groups_.size(); ++number) {
      if (groups_[number].mean + groups_[number].range.high >= low) contenders_.push_back(number);
    }
    if (contenders_.size() > 1) integrate(level_at(low), level_at(high));
    const double total = std::reduce(chances_.begin(), chances_.end());
    for (const std::size_t number : contenders_)
      chances_[number] = total > 0 ? chances_[number] / total : 1.0 / std::ssize(contenders_);
    return chances_;
  }

 private:
  /// A hazard is minus the logarithm of the chance that all scores lie below the level.
  struct Level {
    double score;
    std::vector<double> hazards = {};  ///< Of each contender.
    double hazard = 0;
  };

  [[nodiscard]] Level level_at(double score) const {
    constexpr double hopeless = 6;
    Level level{score};
    level.hazards.reserve(contenders_.size());
    for (const std::size_t number : contenders_) {
      const ScoreGroup& group = groups_[number];
      double log_hazard = log_normal_tail(score - group.mean);
      if (magnitudes_) log_hazard = log_add(log_hazard, log_normal_tail(score + group.mean));
      if (log_hazard > log_negligible)
        log_hazard = std::log(-std::log1p(-std::min(1.0, std::exp(log_hazard))));
      level.hazards.push_back(std::exp(std::min(hopeless, group.log_count + log_hazard)));
      level.hazard += level.hazards.back();
    }
    return level;
  }

  void integrate(const Level& low, const Level& high) {
    constexpr double coarsest = 4e-3;
    const double chance = std::exp(-high.hazard) - std::exp(-low.hazard);
    if (chance <= 0) return;
    const double drop = low.hazard - high.hazard;
    const double middle = (low.score + high.score) / 2;
    if (chance * std::min(1.0, drop) > coarsest && low.score < middle && middle < high.score) {
      const Level between = level_at(middle);
      integrate(low, between);
      return integrate(between, high);
    }
    for (std::size_t at = 0; at < contenders_.size(); ++at)
      chances_[contenders_[at]] += chance * (low.hazards[at] - high.hazards[at]) / drop;
  }

  std::span<const ScoreGroup> groups_;
  bool magnitudes_;
  std::vector<double> chances_;
  std::vector<std::size_t> contenders_;
};

}  // namespace

MaximumRange range_of_maximum(double log_count) {
  const double log_hazard = std::log(-log_negligible) - log_count;
  const double log_tail =
      log_hazard < log_negligible ? log_hazard : std::log(-std::expm1(-std::exp(log_hazard)));
  return {.low = normal_deviate(log_tail), .high = normal_deviate(log_negligible - log_count)};
}

std::vector<double> winning_chances(std::span<const ScoreGroup> groups, bool magnitudes) {
  return Contest(groups, magnitudes).run();
}

}  // namespace planted
