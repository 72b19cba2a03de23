#pragma once

#include <optional>
#include <vector>

#include "coordinate/seeds.hpp"
#include "coordinate/set_moves.hpp"

namespace planted {

/// The work before settling for a set that is not clear of the noise, in links scanned.
double search_budget(const EdgeSet& edges, double effort);

/// Finds one set after another. It keeps its place among the seeds, and the sets that it has seen.
class SetFinder {
 public:
  SetFinder(Background& background, const RecoverOptions& options, Monitor& monitor);

  /// The best set that it can find among the visible edges. It has no nodes if none has an edge.
  FoundSet next();

  [[nodiscard]] FoundSet evaluate(std::span<const Node> nodes);

 private:
  /// How much of a set's evidence is known for the present background.
  enum class Stage { stale, evaluated, polished };
  struct Lead {
    FoundSet set;
    Stage stage;
  };

  NodeSet& own_set();
  FoundSet polish(std::span<const Node> nodes);
  FoundSet best_lead();
  void try_seeds();
  void try_narrowing();
  /// Polishes the best of them, and keeps those worth coming back to.
  void follow(std::vector<FoundSet> sets);
  void collect_work();
  FoundSet separate(FoundSet whole);
  FoundSet sharpen(const FoundSet& found);

  Background* background_;
  Monitor* monitor_;
  double budget_;
  double spent_ = 0;
  std::vector<SeedEdge> seeds_;
  std::vector<Index> next_seeds_;  ///< For each reach of growth.
  Index batches_ = 0;
  std::vector<Lead> leads_;
  std::vector<std::optional<NodeSet>> sets_;  ///< One per thread.
};

}  // namespace planted
