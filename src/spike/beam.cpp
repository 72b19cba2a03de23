#include "spike/beam.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <memory>

#include "core/counting.hpp"
#include "core/parallel.hpp"
#include "spike/frontier.hpp"
#include "spike/walk.hpp"
#include "tensor/geometry.hpp"

namespace planted {
namespace {

using Generations = std::vector<std::vector<Member>>;

/// The SplitMix64 finaliser.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// A factor's hash is the sum of these, so negating the factor negates its hash.
std::uint64_t hash_of(const Pick& pick) {
  return mix((pick.index * max_order) + pick.factor + 1) * static_cast<std::uint64_t>(pick.sign);
}

std::uint64_t without_sign(std::uint64_t hash) { return mix(std::min(hash, 0 - hash)); }

/// The vectors that the first step extends: in the symmetric model each index in each direction,
/// and in the general model each fibre along the step's factor.
class Seeds {
 public:
  Seeds(const SpikeProblem& problem, int first_factor)
      : problem_(&problem),
        first_factor_(first_factor),
        directions_(problem.directions()),
        starts_(fibre_starts(problem.symmetric() ? Shape{1, 1} : problem.sizes, first_factor)) {}

  [[nodiscard]] Index count() const {
    if (problem_->symmetric()) return problem_->sizes[0] * std::ssize(directions_);
    return starts_.cells();
  }

  [[nodiscard]] int direction(Index seed) const {
    return problem_->symmetric() ? directions_[seed / problem_->sizes[0]] : 1;
  }

  /// Puts a walk on a seed, and returns its value.
  float enter(Index seed, Walk& walk) const {
    if (problem_->symmetric()) {
      walk.truncate(0);
      const Index index = seed % problem_->sizes[0];
      const float value = walk.extensions(0).gain(index, 1);
      walk.push({.factor = 0, .sign = 1, .index = index});
      return static_cast<float>(direction(seed)) * value;
    }
    const Cell cell = starts_.cell(seed);
    Index depth = 0;
    for (int factor = 0; factor < problem_->factors(); ++factor) {
      if (factor == first_factor_) continue;
      // Neighbouring seeds share all but their last picks.
      if (depth < walk.depth() && walk.path()[depth].index != cell[factor]) walk.truncate(depth);
      if (depth++ == walk.depth()) walk.push({.factor = factor, .sign = 1, .index = cell[factor]});
    }
    walk.truncate(depth);
    return 0;
  }

 private:
  const SpikeProblem* problem_;
  int first_factor_;
  std::vector<int> directions_;
  Geometry starts_;  ///< General model only.
};

/// What the indices outside a member say of its lying within a spike, where several would gain.
class Outlook {
 public:
  Outlook(const BeamStep& step, std::span<const float> gains, std::span<const Pick> path)
      : evidence_(step.evidence) {
    if (!evidence_) return;
    total_ = trust * sum_of_hinges(gains.data(), *evidence_, std::ssize(gains));
    for (const Pick& pick : path)
      total_ -= pick.factor == step.factor ? share(gains[pick.index]) : 0;
  }

  /// A child's, whose own index is no longer outside.
  [[nodiscard]] float without(float gain) const { return total_ - share(gain); }

  /// No less a gain can add so much to a score. Two steps up to the root suffice.
  [[nodiscard]] float least_gain(float wanted) const {
    const float lacking = wanted - total_;
    return lacking + share(lacking + share(lacking));
  }

 private:
  // At full weight a child's own gain would cease to count, and the beam crowds onto noise.
  static constexpr float trust = 0.5;

  [[nodiscard]] float share(float gain) const { return evidence_ ? trust * (*evidence_)(gain) : 0; }

  std::optional<SoftHinge> evidence_;
  float total_ = 0;
};

/// What the threads share.
struct Beam {
  const Table* table;
  const SpikeProblem* problem;
  std::span<const BeamStep> steps;
  Seeds seeds;
  Generations generations;  ///< Generation 0 stays empty: it is the seeds.
};

/// One thread's place in the beam's family tree. Members are listed by parent, so neighbours share
/// most of their ancestry, and the walk recomputes only the rest. No member stores a vector.
class BeamCursor {
 public:
  explicit BeamCursor(const Beam& beam)
      : beam_(&beam),
        walk_(*beam.table),
        gains_(padded_vector(std::ranges::max(beam.problem->sizes))),
        found_(gains_.size()) {}

  void go_to(Index generation, Index member) {
    if (generation < std::ssize(ancestry_) && ancestry_[generation] == member) {
      walk_.truncate(walk_.depth() - (std::ssize(ancestry_) - 1 - generation));
      ancestry_.resize(generation + 1);
      return;
    }
    if (generation == 0) {
      ancestry_.clear();
      seed_value_ = beam_->seeds.enter(member, walk_);
      direction_ = beam_->seeds.direction(member);
    } else {
      const Member& entry = beam_->generations[generation][member];
      go_to(generation - 1, entry.parent);
      walk_.push({beam_->steps[generation - 1].factor, entry.sign, entry.index});
    }
    ancestry_.push_back(member);
  }

  [[nodiscard]] std::vector<Factor> factors() const {
    return signed_factors(walk_.path(), beam_->problem->factors());
  }

  /// Offers a member's promising extensions.
  void extend(Index generation, Index member, Shortlist& shortlist) {
    go_to(generation, member);
    const int factor = beam_->steps[generation].factor;
    const Index length = beam_->problem->sizes[factor];
    const Extensions extensions = walk_.extensions(factor);
    const float largest = best_gains(extensions, direction_, 0, length, gains_.data());
    const Outlook outlook(beam_->steps[generation], std::span(gains_).first(length), walk_.path());
    const float base = score_without_outlook(factor);
    const float least_gain = outlook.least_gain(shortlist.threshold() - base);
    if (largest < least_gain) return;

    std::array<std::uint64_t, max_order> hashes{};
    for (const Pick& pick : walk_.path()) {
      hashes[pick.factor] += hash_of(pick);
      // NaN reaches no threshold, so the member cannot take an index twice.
      gains_[pick.factor == factor ? pick.index : length] = std::numeric_limits<float>::quiet_NaN();
    }
    std::uint64_t others = beam_->problem->strength_has_sign() ? mix(direction_) : 0;
    for (int other = 0; other < beam_->problem->factors(); ++other) {
      if (other != factor) others ^= without_sign(hashes[other]);
    }
    Index count = indices_reaching(gains_.data(), nullptr, least_gain, 0, length, found_.data());
    if (beam_->steps[generation].evidence && generation > 1) count = keep_best_children(count);
    for (const Index index : std::span(found_).first(count)) {
      const Pick pick{factor, extensions.better_sign(index, direction_), index};
      const float rest = outlook.without(gains_[index]);
      shortlist.offer({.member = {member, index, base + gains_[index] + rest, rest, pick.sign},
                       .key = others ^ without_sign(hashes[factor] + hash_of(pick))});
    }
  }

 private:
  /// Every child inherits a good outlook, and a few families would otherwise fill the beam.
  Index keep_best_children(Index count) {
    constexpr Index most_children = 3;
    if (count <= most_children) return count;
    const std::span children = std::span(found_).first(count);
    std::ranges::partial_sort(children, children.begin() + most_children, {},
                              [&](Index index) { return std::pair(-gains_[index], index); });
    return most_children;
  }

  /// The present member's, less what is about to be measured afresh.
  [[nodiscard]] float score_without_outlook(int factor) const {
    const auto ancestor = [&](Index generation) -> const Member& {
      return beam_->generations[generation][ancestry_[generation]];
    };
    const Index last = std::ssize(ancestry_) - 1;
    if (last == 0) return seed_value_;
    Index measured = last;
    while (measured > 0 && beam_->steps[measured - 1].factor != factor) --measured;
    return ancestor(last).score - (measured > 0 ? ancestor(measured).outlook : 0);
  }

  const Beam* beam_;
  Walk walk_;
  std::vector<Index> ancestry_;  ///< The member of each generation that the walk stands on.
  float seed_value_ = 0;
  int direction_ = 1;
  std::vector<float> gains_;
  std::vector<Index> found_;
};

class Grower {
 public:
  Grower(Beam& beam, Monitor& monitor)
      : beam_(&beam), monitor_(&monitor), cursors_(thread_count()) {}

  /// Adds a generation. False if the monitor stopped it.
  bool grow() {
    const Index generation = std::ssize(beam_->generations) - 1;
    const Index parents =
        generation == 0 ? beam_->seeds.count() : std::ssize(beam_->generations.back());
    const Index width = beam_->steps[generation].width;
    const auto wanted = static_cast<Index>(1.1 * copies_ * static_cast<double>(width));

    // A pilot on a few parents sets the threshold, so that the rest offer little that is not kept.
    const Index thinning = std::clamp<Index>(std::min(parents / 128, wanted / 64), 1, 64);
    float threshold = lowest_value;
    if (thinning > 1) {
      const Index share = wanted / thinning;
      threshold =
          value_reached_by(extend(generation, parents, thinning, share, lowest_value), share);
    }
    const std::vector<Shortlist> lists = extend(generation, parents, 1, wanted, threshold);
    if (stopped_) return false;
    Selection selection = select_members(lists, width);
    if (selection.members.empty()) return false;
    copies_ = selection.copies;
    beam_->generations.push_back(std::move(selection.members));
    return true;
  }

  void append_best(Index generation, Index count, std::vector<std::vector<Factor>>& best) {
    const std::vector<Member>& members = beam_->generations[generation];
    std::vector<Index> order = every_index(std::ssize(members));
    const auto last = order.begin() + std::min(count, std::ssize(order));
    std::ranges::partial_sort(
        order, last, {}, [&](Index member) { return std::pair(-members[member].score, member); });
    for (const Index member : std::span(order.begin(), last)) {
      cursor().go_to(generation, member);
      best.push_back(cursor().factors());
    }
  }

 private:
  BeamCursor& cursor() {
    auto& mine = cursors_[thread_slot()];
    if (!mine) mine = std::make_unique<BeamCursor>(*beam_);
    return *mine;
  }

  /// Extends every `thinning`-th parent, in tasks that do not depend on the thread count.
  std::vector<Shortlist> extend(Index generation, Index parents, Index thinning, Index wanted,
                                float threshold) {
    const Index count = parents / thinning;
    const bool guided = threshold != lowest_value;
    const Index grain = std::max<Index>(guided ? 64 : 32, divide_up(count, guided ? 64 : 4));
    const Index tasks = divide_up(count, grain);
    // Good parents come in families, so one task may hold far more than an even share.
    const Index capacity = std::min(wanted, std::max<Index>(256, 8 * wanted / tasks));
    std::vector<Shortlist> lists(tasks, Shortlist(capacity, threshold));
    parallel_ranges(count, grain, [&](Index begin, Index end) {
      BeamCursor& mine = cursor();
      Shortlist list(capacity, threshold);
      for (Index at = begin; at < end && !stopped_; ++at) {
        if ((at - begin) % 256 == 0 && monitor_->should_stop()) stopped_ = true;
        // The jitter keeps the pilot from falling in step with the modes of the seeds.
        mine.extend(generation,
                    (at * thinning) + (thinning == 1 ? 0 : static_cast<Index>(mix(at) % thinning)),
                    list);
      }
      lists[begin / grain] = std::move(list);
    });
    return lists;
  }

  Beam* beam_;
  Monitor* monitor_;
  std::vector<std::unique_ptr<BeamCursor>> cursors_;
  double copies_ = 2;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

std::vector<std::vector<Factor>> grow_beam(const Table& table, const SpikeProblem& problem,
                                           std::span<const BeamStep> steps, Monitor& monitor) {
  constexpr Index best_of_last = 8;
  Beam beam{.table = &table,
            .problem = &problem,
            .steps = steps,
            .seeds = Seeds(problem, steps[0].factor),
            .generations = Generations(1)};
  Grower grower(beam, monitor);
  for (const BeamStep& step : steps) {
    if (!grower.grow()) break;
    monitor.advance(step.work);
  }
  std::vector<std::vector<Factor>> best;
  for (Index generation = std::ssize(beam.generations) - 1; generation > 0; --generation) {
    grower.append_best(generation, best.empty() ? best_of_last : 1, best);
  }
  return best;
}

}  // namespace planted
